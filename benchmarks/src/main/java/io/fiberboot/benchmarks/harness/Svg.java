package io.fiberboot.benchmarks.harness;

import java.util.Locale;

/** The shapes of a chart. */
final class Svg {
    private final StringBuilder shapes = new StringBuilder();

    void text(int x, int y, String weight, String text) {
        add("<text x=\"%d\" y=\"%d\" font-weight=\"%s\">%s</text>", x, y, weight, text);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    void add(String shape, Object... values) {
        shapes.append(String.format(Locale.ROOT, shape, values)).append('\n');
    }

    String document(String title, int width, int height) {
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">
                <title>%s</title>
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """, width, height, title, shapes);
    }
}
