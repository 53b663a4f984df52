# The default: the full Gowalla file, cut to the paper's area. Keys: README.md.
run: paper

city:
  name: New York and Philadelphia
  box: [39.8, -75.4, 41.3, -72.9]  # south, west, north, east
  download:
    file: loc-gowalla_totalCheckins.txt.gz
    url: https://snap.stanford.edu/data/loc-gowalla_totalCheckins.txt.gz
    sha256: c1c3e19effba649b6c89aeab3c1f9459fad88cfdc2b460fc70fd54e295d83ea0

# Repeat the headline experiment on a second data set, and in each city alone.
other_cities:
  foursquare: true
  parts:
    New York: [40.4774, -74.2589, 40.9176, -73.7004]
    Philadelphia: [39.8, -75.4, 40.2, -74.9]

# Attack the splits of MARC and LSTM-TrajGAN too.
linkage:
  published_splits: true
