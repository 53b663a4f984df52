# Small and offline: a simulated city and scikit-learn's bundled tables. Keys: README.md.
run: demo

# Repeat the headline experiment on a grid over the paper's box.
coarse_box: [39.8, -75.4, 41.3, -72.9]

city:
  name: Simulated city
  box: [40.4774, -74.2589, 40.9176, -73.7004]
  simulate: {users: 160}

protocol:
  grid: 12
  users: 80
  repeats: 4

sensitivity:
  rank: [4, 32]
  penalty: [0.1]
  cycles: [2]
  samples: [3]
  choosing_repeats: 2
  repeats: 2
  gibbs_sweeps: {10: 2, 100: 2, 1000: 1}

risk:
  deletions: [0, 0.8, 0.95]
  training_traces: [1, 8]
  grids: [4, 12, 24]
  equal_frequency_grids: [4, 12]
  users: [40, 160]
  attackers: {ml: 2, emtf-ffbs: 1, visits: 2, pooled: 2}

linkage:
  repeats: 1

localization:
  repeats: 1

defences:
  strengths: {hide: [0.5, 0.9], merge: [2, 4], laplace: [1, 0.2]}
  attackers: {visits: 1, pooled: 1, emtf-ffbs: 1}
  chains: ["round:1000", "hide:0.8", "pseudonyms:24", "pieces:2,group:10", shuffle]

joined:
  sigmas_km: [0.01, 2, 8]
  attackers: {visits: 3}

perturbation:
  datasets: [bundled-iris, bundled-wine, bundled-wine-boolean]
  repeats: 2
  candidates: 10
  search_effort: 0.03
  folds: 3
  sigmas: [0, 0.1, 0.4]
  privacy_levels: [0.5, 1, 2]

record_linkage:
  dataset: bundled-iris
  sigmas: [0.05, 0.4]
  dimensions: [0.5]
  anonymities: [2, 10]
