# A fresh flat for each episode of the navigate task: furnished rooms, joined by doors of 0.8 m.
name: flats
generate: [flats]
distance: [6, 20]
