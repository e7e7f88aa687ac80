package io.fiberboot.sample.race;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.sample.race.Measurements.Point;
import io.fiberboot.sample.race.Measurements.Summary;
import java.util.List;
import org.junit.jupiter.api.Test;

class MeasurementsTest {
    private static final long MILLI = 1_000_000;

    private final Measurements measurements = new Measurements();

    @Test
    void summaryHasTheFiguresOfAKnownRound() {
        for (int quote = 0; quote < 100; quote++) {
            long due = quote * MILLI * 10;
            measurements.quoteDueAt(due).answeredAt(due + (quote + 1) * MILLI);
        }
        List.of(100, 600, 700, 1500).forEach(millis -> measurements.exportEndedAt(millis * MILLI));

        assertThat(measurements.summarize(1000 * MILLI, 2000 * MILLI))
                .isEqualTo(
                        new Summary(1, 100, 3, 0, 50, 99, 3, List.of(new Point(0.5, 50.0, 2), new Point(1, 100.0, 4))));
    }

    @Test
    void quoteWithoutAnAnswerCountsWithItsWaitSoFar() {
        measurements.quoteDueAt(100 * MILLI);

        assertThat(measurements.summarize(500 * MILLI, 900 * MILLI).p99Millis()).isEqualTo(800);
    }
}
