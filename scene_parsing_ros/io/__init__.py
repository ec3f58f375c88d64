"""Images, calibration, datasets and scenes files."""
