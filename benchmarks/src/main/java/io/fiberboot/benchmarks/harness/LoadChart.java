package io.fiberboot.benchmarks.harness;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Goodput against load as SVG, with a line for each contender. */
public final class LoadChart {
    private static final List<String> COLOURS =
            List.of("#d55e00", "#000000", "#999999", "#0072b2", "#009e73", "#cc79a7");
    private static final int LEFT = 60;
    private static final int BOTTOM = 270;
    private static final int PIXELS_PER_LOAD = 90;
    private static final int PIXELS_PER_PERCENT = 2;
    private static final int MOST_LOAD = 5;
    private static final int RIGHT = LEFT + MOST_LOAD * PIXELS_PER_LOAD;

    private final Svg svg = new Svg();

    private record Point(double x, double y) {}

    private LoadChart() {}

    /** Draws the first row of each case, which has a percentage and whose name ends in its load. */
    public static String of(Results results, Table table) {
        LoadChart chart = new LoadChart();
        chart.axes();
        List<String> headings = table.headings();
        // Ours comes last, so that no other line hides it.
        for (int index = headings.size() - 1; index >= 0; index--) {
            chart.line(index, headings.get(index), points(results, table, headings.get(index)));
        }
        return chart.svg.document("Goodput against load", RIGHT + 210, BOTTOM + 50);
    }

    private static List<Point> points(Results results, Table table, String heading) {
        return table.cases().stream()
                .map(List::getFirst)
                .flatMap(row -> row.probe(heading).flatMap(probe -> results.figure(probe, row.metric())).stream()
                        .map(figure -> new Point(
                                LEFT + PIXELS_PER_LOAD * load(row), BOTTOM - PIXELS_PER_PERCENT * figure.median())))
                .toList();
    }

    private static double load(Row row) {
        return Double.parseDouble(row.name().substring(row.name().lastIndexOf('/') + 1));
    }

    private void axes() {
        svg.text(10, 20, "bold", "Requests answered in time, as a share of the capacity");
        for (int percent = 0; percent <= 100; percent += 25) {
            int y = BOTTOM - PIXELS_PER_PERCENT * percent;
            svg.add("<path d=\"M%d %dH%d\" stroke=\"#dddddd\"/>", LEFT, y, RIGHT);
            svg.text(LEFT - 40, y + 4, "normal", percent + "%");
        }
        for (int load = 0; load <= MOST_LOAD; load++) {
            svg.text(LEFT + PIXELS_PER_LOAD * load - 6, BOTTOM + 18, "normal", load + "×");
        }
        svg.text(LEFT + 130, BOTTOM + 38, "bold", "Load, as a multiple of the capacity");
    }

    private void line(int index, String heading, List<Point> points) {
        if (points.isEmpty()) {
            return;
        }
        String colour = COLOURS.get(index % COLOURS.size());
        String stroke = "fill=\"none\" stroke=\"" + colour + "\" "
                + (index == 0 ? "stroke-width=\"3\"" : "stroke-width=\"1.5\" stroke-dasharray=\"" + 2 * index + " 3\"");
        String path = points.stream()
                .map(point -> String.format(Locale.ROOT, "%.0f,%.0f", point.x, point.y))
                .collect(Collectors.joining(" "));
        svg.add("<polyline points=\"%s\" %s/>", path, stroke);
        points.forEach(
                point -> svg.add("<circle cx=\"%.0f\" cy=\"%.0f\" r=\"3\" fill=\"%s\"/>", point.x, point.y, colour));
        int y = 70 + 18 * index;
        svg.add("<path d=\"M%d %dh30\" %s/>", RIGHT + 20, y, stroke);
        svg.text(RIGHT + 56, y + 4, "normal", heading);
    }
}
