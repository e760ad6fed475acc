from clozeplaus.progress import Tracker


def test_the_time_left_follows_the_pace_after_the_first_step():
    times = iter([0, 100, 110, 120])
    tracker = Tracker("Scoring", lambda: next(times))
    tracker("Scoring", 0, 10_000)
    tracker("Downloading", 1, 4)
    assert str(tracker) == "Scoring: 0 of 10,000 (Downloading: 25%)"
    tracker("Scoring", 10, 10_000)
    assert str(tracker) == "Scoring: 10 of 10,000"
    tracker("Scoring", 20, 10_000)
    tracker("Scoring", 40, 10_000)
    assert tracker.seconds_left() == 9960 * 20 / 30
    assert str(tracker) == "Scoring: 40 of 10,000, about 1 h 51 min left"
