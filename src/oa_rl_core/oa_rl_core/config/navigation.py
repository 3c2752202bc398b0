"""The settings of the navigate task and of its learner, PPO."""

from pydantic import Field

from oa_rl_core.config.settings import Fraction, Settings, Whole
from oa_rl_core.observation import Layout, Part

PERIOD = 0.1  # Seconds between two commands.
SECTORS = 64
LOOKAHEADS = (0.3, 0.6, 1.0, 1.6, 2.5)  # Metres along the route at which it is observed.
# For each share of the speed limit, the headings of the trial moves in degrees.
TRIAL_HEADINGS = {
    1.0: (-110, -80, -60, -45, -32, -20, -10, 0, 10, 20, 32, 45, 60, 80, 110),
    0.5: (-150, -110, -75, -45, -20, 0, 20, 45, 75, 110, 150),
    0.2: (-100, -45, 0, 45, 100),
    0.0: (0,),
}

LAYOUT = Layout(
    # How near the nearest return is to the outline, all round, from behind on the right.
    Part("sectors", SECTORS, 0, 1, mirror_reverses=True),
    # How closely and how soon each of the trial moves would meet something that moves.
    Part("risks_at_full_speed", len(TRIAL_HEADINGS[1.0]), 0, 1, mirror_reverses=True),
    Part("risks_at_half_speed", len(TRIAL_HEADINGS[0.5]), 0, 1, mirror_reverses=True),
    Part("risks_at_a_crawl", len(TRIAL_HEADINGS[0.2]), 0, 1, mirror_reverses=True),
    Part("risk_at_rest", 1, 0, 1),
    # Points of the route in the robot's frame, each divided by its lookahead.
    Part("route_ahead", len(LOOKAHEADS), -1, 1),
    Part("route_left", len(LOOKAHEADS), -1, 1, mirror_negates=True),
    Part("route_length", 1, 0, 1),
    # The measured value and the last two commands, as shares of the limit.
    Part("speeds", 3, -2, 2),
    Part("turn_rates", 3, -2, 2, mirror_negates=True),
    Part("speed_limit", 1, 0, 1),
    Part("slowed_by_gate", 1, 0, 1),
)
RISKS = slice(LAYOUT["risks_at_full_speed"].start, LAYOUT["risk_at_rest"].stop)


class NavigationRewards(Settings):
    progress: float = Field(0.025, description="For a step along the route at the speed limit.")
    step: float = -0.006
    goal: float = 1.0
    collision: float = -9.0
    crowding: float = Field(-0.009, description="For a step at contact; it fades out at 15 cm.")
    intrusion: float = Field(-0.1, description="The same for what moves; it fades out at 60 cm.")
    risk: float = Field(-0.22, description="For a step on course to meet what moves at once.")
    slowed: float = Field(-0.006, description="For a command that the gate cancels whole.")
    jerk: float = Field(-0.0025, description="For a change of turn rate as large as its limit.")


class Navigation(Settings):
    goal_tolerance: float = Field(0.25, ge=0.1, le=2)
    max_speed: float | None = Field(None, ge=0.02, le=2)  # The profile's, unless this is lower.
    dropped_beams: Fraction = 0.01
    position_error: float = Field(0.02, ge=0, le=0.5, description="Its standard deviation.")
    heading_error: float = Field(0.3, ge=0, le=10, description="The same, in degrees.")
    slowest_limit: float = Field(0.2, gt=0, le=1, description="In training, as a share of the top.")
    rewards: NavigationRewards = Field(default_factory=NavigationRewards)


class PpoSettings(Settings):
    hidden_units: Whole = Field(128, ge=1, le=1024)
    robots: Whole = Field(256, ge=1, le=16_384)
    rollout: Whole = Field(16, ge=2, le=512, description="Steps of each robot between updates.")
    epochs: Whole = Field(4, ge=1, le=100, description="Every second one is mirrored.")
    batch: Whole = Field(1024, ge=2, le=1_000_000)
    gamma: float = Field(0.99, ge=0, lt=1)
    gae_lambda: Fraction = 0.85
    clip: float = Field(0.2, gt=0, le=1)
    rate: float = Field(0.002, gt=0, le=1, description="Adam's at the start; it falls to 0.")
