package io.fiberboot.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true: its Java samples are excerpts of code that the build compiles and runs, and its links resolve. */
class ManualTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern SAMPLE =
            Pattern.compile("(?:<!-- sample: (\\S+) -->\\R)?```java\\R(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern CODE_BLOCK = Pattern.compile("```.*?```", Pattern.DOTALL);
    private static final Pattern HEADING = Pattern.compile("^#+ (.+)$", Pattern.MULTILINE);

    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            List<Path> pages =
                    docs.filter(page -> page.toString().endsWith(".md")).toList();
            return Stream.concat(Stream.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")), pages.stream());
        }
    }

    private static List<String> linesOf(String code) {
        return code.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaSampleIsAnExcerptOfItsSource(Path page) throws IOException {
        Matcher sample = SAMPLE.matcher(Files.readString(page));
        while (sample.find()) {
            assertThat(sample.group(1)).as("the source of%n%s", sample.group(2)).isNotNull();
            List<String> source = linesOf(Files.readString(ROOT.resolve(sample.group(1))));
            for (String run : sample.group(2).split("(?m)^\\s*// \\.\\.\\.$", -1)) {
                assertThat(Collections.indexOfSubList(source, linesOf(run)))
                        .as("the position in %s of%n%s", sample.group(1), run)
                        .isNotNegative();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFileAndItsHeading(Path page) throws IOException {
        Matcher link = LINK.matcher(proseOf(page));
        while (link.find()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(anchorsOf(target)).as("the headings of %s", target).contains(link.group(2));
            }
        }
    }

    private static String proseOf(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    /** Spells them as GitHub does. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return HEADING.matcher(proseOf(page))
                .results()
                .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
                .map(words -> words.replaceAll("[^\\w -]", "").replace(' ', '-'))
                .toList();
    }
}
