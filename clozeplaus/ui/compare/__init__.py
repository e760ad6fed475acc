"""The Compare page: `choices` asks what to compare, and `detail` has the tabs below the answer."""
