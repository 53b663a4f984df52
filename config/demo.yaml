# Small and offline: a simulated city and scikit-learn's bundled tables. Keys: README.md.
run: demo

city:
  name: Simulated city
  box: [40.4774, -74.2589, 40.9176, -73.7004]
  simulate: {users: 160}

protocol:
  grid: 12
  users: 80
