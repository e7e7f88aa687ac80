package io.fiberboot.benchmarks.harness;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import joptsimple.OptionParser;
import joptsimple.OptionSet;
import joptsimple.OptionSpec;

/**
 * The command line.
 *
 * @param names the suites and rows to run, or none for all
 * @param only the columns to measure, or none for all
 */
public record Options(
        List<String> names,
        List<String> only,
        boolean help,
        boolean quick,
        int repeats,
        Duration warmUp,
        Duration window,
        List<String> jvm,
        List<String> jmh) {

    public static final String USAGE = """
            Usage: benchmarks/run [option...] [name...]

            A name is a suite, such as matrix, or leads further into one, such as matrix/jdbc or micro/yield.
            With none, everything runs. The tables, the charts and the trials' output go to benchmarks/target.

              --quick           one short trial of each: shows that all works, and the figures mean little
              --repeats N       fresh processes for each figure (3)
              --warm-up MILLIS  before each trial's window (1200); JMH takes two thirds of it, a load three times
              --window MILLIS   measured in each trial (2000); JMH takes half of it
              --only TEXT       measure only the columns whose heading holds this, such as ours; may be repeated
              --jvm='FLAGS'     for every measuring JVM, such as --jvm=-XX:StartFlightRecording:filename=target/a.jfr
              --jmh='OPTIONS'   for JMH, such as --jmh='-prof stack -i 10'
              --help            this text, and the names
            """;

    /** Reads the arguments. JOpt Simple's exception, or an {@link IllegalArgumentException}, names a bad one. */
    public static Options parse(String... arguments) {
        OptionParser parser = new OptionParser();
        OptionSpec<String> names = parser.nonOptions();
        OptionSpec<Void> help = parser.accepts("help");
        OptionSpec<Void> quick = parser.accepts("quick");
        for (String option : List.of("repeats", "warm-up", "window", "only", "jvm", "jmh")) {
            parser.accepts(option).withRequiredArg();
        }
        OptionSet given = parser.parse(arguments);
        boolean brief = given.has(quick);
        return new Options(
                given.valuesOf(names).stream().map(Options::lowerCase).toList(),
                given.valuesOf("only").stream().map(Options::lowerCase).toList(),
                given.has(help),
                brief,
                positive(given, "repeats", brief ? 1 : 3),
                Duration.ofMillis(positive(given, "warm-up", brief ? 200 : 1_200)),
                Duration.ofMillis(positive(given, "window", brief ? 300 : 2_000)),
                words(given, "jvm"),
                words(given, "jmh"));
    }

    /** Tells whether this is a quick run of everything, in which a long suite takes only a few of its rows. */
    public boolean isSample() {
        return quick && names.isEmpty();
    }

    boolean measures(Entry entry) {
        return only.isEmpty() || only.stream().anyMatch(lowerCase(entry.heading())::contains);
    }

    /** Returns how often work of a fixed size runs before the rounds that count. */
    int warmUpRounds() {
        return quick ? 0 : 2;
    }

    /** Returns how many rounds of such work are averaged. One alone has a collection in it or has not, by chance. */
    int rounds() {
        return quick ? 1 : 5;
    }

    private static int positive(OptionSet given, String option, int otherwise) {
        String value = given.has(option) ? given.valueOf(option).toString() : Integer.toString(otherwise);
        if (!value.matches("[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException("--" + option + " takes a positive whole number, not '" + value + "'");
        }
        return Integer.parseInt(value);
    }

    private static List<String> words(OptionSet given, String option) {
        return given.valuesOf(option).stream()
                .flatMap(value -> Arrays.stream(value.toString().trim().split("\\s+")))
                .toList();
    }

    private static String lowerCase(Object text) {
        return text.toString().toLowerCase(Locale.ROOT);
    }
}
