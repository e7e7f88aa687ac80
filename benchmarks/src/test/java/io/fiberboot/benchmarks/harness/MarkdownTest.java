package io.fiberboot.benchmarks.harness;

import static io.fiberboot.benchmarks.harness.Target.atLeast;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.harness.Target.noneUnless;
import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.benchmarks.trial.Metric;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MarkdownTest {
    private final Probe ours = Probe.program(Object.class, 1, "ours");
    private final Probe low = Probe.program(Object.class, 1, "low");
    private final Probe high = Probe.program(Object.class, 1, "high");
    private final Results results = new Results();

    @Test
    void cellsGiveTheMedianTheRangeAndTheRatio() {
        measured(ours, 30, 10, 12);
        measured(low, 20, 28);

        assertThat(line()).isEqualTo("| Work, ms | 12 (10–30) | 24 (20–28), 0.5× | not measured |  |  |");
    }

    @Test
    void theBestPeerIsTheLowestForACostAndTheHighestForARate() {
        measured(ours, 12);
        measured(low, 6);
        measured(high, 24);

        assertThat(line(atMost(1.5, "Low", "High"))).endsWith("| ≤ 1.5 × best peer | **no** (2×) |");
        assertThat(line(atLeast(0.95, "Low", "High"))).endsWith("| ≥ 0.95 × best peer | **no** (0.5×) |");
        assertThat(line(atMost(0.5, "High"), atMost(11))).endsWith("| ≤ 0.5 × High; ≤ 11 ms | yes (0.5×); **no** |");
    }

    @Test
    void aTargetIsNotMetByBeatingOnlyThePeersThatRan() {
        measured(ours, 12);
        measured(high, 24);
        results.abandon(low, Results.NOT_INSTALLED);

        assertThat(line(atMost(1, "Low", "High"))).contains("| not installed |").endsWith("| unknown |");
        assertThat(results.hasFailures()).isFalse();
    }

    @Test
    void aFigureUnderTheFloorMeetsTheTargetWhateverThePeerHas() {
        measured(ours, 9);
        measured(low, 1);

        assertThat(line(atMost(2, "Low").orAtMost(10))).endsWith("| ≤ 2 × Low or 10 ms | yes (1.8×) |");
        assertThat(line(atMost(2, "Low").orAtMost(8))).endsWith("| **no** (2.25×) |");
    }

    @Test
    void rowsOfOneNameShareALineThatShowsWhichOfThemMissed() {
        results.add(ours, Map.of(Metric.ERRORS, 7.0, Metric.REFUSALS, 1.0, Metric.UNANSWERED, 0.0));
        results.add(low, Map.of(Metric.ERRORS, 2.0, Metric.REFUSALS, 0.0, Metric.UNANSWERED, 0.0));
        List<Row> rows = Stream.of(Metric.ERRORS, Metric.REFUSALS, Metric.UNANSWERED)
                .map(kind -> new Row("row", "Work", kind, ours, List.of(new Entry("Low", low)), noneUnless("Low")))
                .toList();

        assertThat(new Markdown(results).table(new Table("Title", "Note", rows, List.of("A", "B", "C"))))
                .contains("| Work | A | B | C | Met |")
                .endsWith("| Work | 7 / 2 | **1 / 0** | 0 / 0 | **no** |\n");
    }

    @Test
    void aCompactCellHasAllFiguresOfItsContenderAndShowsWhichMissed() {
        results.add(ours, Map.of(Metric.P99, 7.0, Metric.REQUESTS, 40.0));
        results.add(low, Map.of(Metric.REQUESTS, 90.0));
        List<Entry> peers = List.of(new Entry("Low", low), new Entry("High", high));
        List<Row> rows = List.of(
                new Row("row", "Work", Metric.P99, ours, peers, atMost(10)),
                new Row("row", "Work", Metric.REQUESTS, ours, peers, atLeast(0.8, "Low")));
        Markdown markdown = new Markdown(results);

        assertThat(markdown.table(new Table("Title", "Note", rows, Table.Layout.CONTENDERS_ACROSS)))
                .contains("| Case | Ours | Low | High | Met |")
                .endsWith("| Work | 7 / **40** | – / 90 | not measured | **no** |\n");
        assertThat(markdown.table(new Table("Title", "Note", rows, Table.Layout.CASES_ACROSS)))
                .contains("| Set-up | Work |")
                .endsWith("| Ours | 7 / **40** |\n| Low | – / 90 |\n| High | not measured |\n| Met | **no** |\n");
    }

    @Test
    void oneFailedTrialVoidsTheFigure() {
        measured(ours, 12);
        results.abandon(ours, Results.FAILED);

        assertThat(line(atMost(100))).startsWith("| Work, ms | failed |").endsWith("| unknown |");
        assertThat(results.hasFailures()).isTrue();
    }

    private void measured(Probe probe, double... repeats) {
        for (double repeat : repeats) {
            results.add(probe, Map.of(Metric.P99, repeat));
        }
    }

    private String line(Target... targets) {
        List<Entry> peers = List.of(new Entry("Low", low), new Entry("High", high));
        Row row = new Row("name", "Work", Metric.P99, ours, peers, targets);
        return new Markdown(results)
                .table(new Table("Title", "Note", List.of(row)))
                .lines()
                .toList()
                .getLast();
    }
}
