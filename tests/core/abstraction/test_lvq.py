import numpy as np
import pytest
import torch

from oa_rl_core.abstraction.codebook import Codebook, Examples, agreed, labelled, learn, nearest
from oa_rl_core.abstraction.lvq import delete, fit, regret


def chequerboard(rng, count=1500):
    """Four squares of two classes, in the first two of five features."""
    inputs = rng.random((count, 5), np.float32)
    labels = (inputs[:, 0] > 0.5) ^ (inputs[:, 1] > 0.5)
    return labelled(inputs, labels.astype(np.int64), np.ones(count), 2)


def book_of(prototypes, actions):
    prototypes = np.array(prototypes, np.float32)
    features = prototypes.shape[1]
    return Codebook(prototypes, np.array(actions), np.full(features, 1 / features, np.float32))


def test_it_grows_to_fit_and_learns_which_features_matter():
    rng = np.random.default_rng(0)
    book = fit(chequerboard(rng), 12, 30, rng)
    assert 4 <= len(book.actions) <= 12
    assert regret(book, chequerboard(rng)).mean() < 0.05
    assert book.relevances[:2].min() > book.relevances[2:].max()
    assert book.relevances.sum() == pytest.approx(1, abs=1e-4)


def test_it_keeps_to_its_limit_and_leaves_its_start_alone():
    rng = np.random.default_rng(1)
    examples = chequerboard(rng)
    start = fit(examples, 12, 10, rng)
    before = start.copy()
    assert len(fit(examples, 3, 5, rng, start).actions) <= 3
    assert all(map(np.array_equal, start, before))


def test_prototypes_that_save_nothing_are_deleted():
    examples = labelled(np.array([[0], [0.2], [1]], np.float32), np.array([0, 0, 1]), np.ones(3), 2)
    kept = delete(book_of([[0], [0.2], [1], [5]], [0, 0, 1, 0]), examples, 10)
    assert sorted(kept.actions) == [0, 1]
    assert not regret(kept, examples).any()


def test_an_action_without_regret_needs_no_prototype():
    examples = Examples(np.array([[0], [1]], np.float32), np.array([[0, 0], [1, 0]], np.float32))
    assert fit(examples, 10, 5, np.random.default_rng(0)).actions.tolist() == [1]


def test_a_step_descends_the_relative_distance():
    rng = np.random.default_rng(2)
    book, features = book_of(rng.random((2, 4)), [0, 1]), rng.random((1, 4), np.float32)
    prototypes = torch.tensor(book.prototypes, requires_grad=True)
    near, far = ((prototypes - torch.tensor(features)) ** 2).sum(dim=1)
    ((near - far) / (near + far)).backward()
    before = book.prototypes.copy()
    learn(book, labelled(features, np.array([0]), np.ones(1), 2), np.array([0]), 0.1)
    ratios = (before - book.prototypes) / prototypes.grad.numpy()
    assert ratios.min() > 0
    assert ratios == pytest.approx(ratios.mean(), rel=1e-2)


def test_one_input_and_many_find_the_same_winner():
    rng = np.random.default_rng(3)
    book = book_of(rng.random((9, 5)), range(9))._replace(relevances=rng.random(5, np.float32))
    inputs = rng.random((200, 5), np.float32)
    expected = (((inputs[:, None] - book.prototypes) ** 2) @ book.relevances).argmin(axis=1)
    assert book.winners(inputs).tolist() == expected.tolist()
    assert [nearest(book.prototypes, book.relevances, x) for x in inputs] == expected.tolist()


def test_only_what_most_policies_agree_on_is_kept():
    inputs = np.arange(3, dtype=np.float32)[:, None]
    opinions = np.array([[0, 1, 0], [0, 2, 1], [1, 2, 2]])
    assert agreed(inputs, opinions, 3).regrets.tolist() == [[0, 1, 1], [1, 1, 0]]
    assert agreed(inputs, opinions[:2], 3).inputs.tolist() == [[0]]
