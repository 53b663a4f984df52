"""The headline experiment on the coarser grid of Murakami's paper."""
