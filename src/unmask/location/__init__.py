"""The location study: from check-ins to traces, profiles, attacks and their accuracy."""
