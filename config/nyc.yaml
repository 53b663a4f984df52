# The New York City extract of Gowalla, a 2 MB download. Keys: README.md.
run: nyc

# Repeat the headline experiment on a grid over the paper's box.
coarse_box: [39.8, -75.4, 41.3, -72.9]

city:
  name: New York City
  box: [40.4774, -74.2589, 40.9176, -73.7004]  # south, west, north, east
  download:
    file: gowalla_events.csv.gz
    url: https://raw.githubusercontent.com/rohitpandey13/academy/7e7919ac6ad5b4c299c7368c05953964820acb8f/tutorials/geo-located-data/jupyter/notebooks/data/gowalla_events.csv.gz
    sha256: 82bde51330ab2532dea8965197464dcdc5c29b89511656af7e76c226b79061f5

# Repeat the headline experiment on a second data set, a 3 MB download.
other_cities:
  foursquare: true

# Attack the splits of MARC and LSTM-TrajGAN too.
linkage:
  published_splits: true
