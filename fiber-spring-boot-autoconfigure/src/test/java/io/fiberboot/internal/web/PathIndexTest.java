package io.fiberboot.internal.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

class PathIndexTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void findsWhatTryingEveryPatternFinds(boolean caseSensitive) {
        PathPatternParser parser = new PathPatternParser();
        parser.setCaseSensitive(caseSensitive);
        List<PathPattern> patterns = Stream.of(
                        "",
                        "/",
                        "/**",
                        "/a",
                        "/A/b",
                        "/a/",
                        "/a/*",
                        "/a/**",
                        "/a/{*rest}",
                        "/{x}/b",
                        "/{x}/{y}",
                        "/*/b/a",
                        "/a/{x:.+}/b",
                        "/a/{x:\\w{1}}/b",
                        "/?/a",
                        "/a*/b",
                        "/{x}.b/a",
                        "/b/{x}/a/**")
                .map(parser::parse)
                .toList();
        PathIndex<PathPattern> index = new PathIndex<>(patterns, Function.identity());
        List<String> segments = List.of("a", "A", "b", "a.b", "", "%61", "a;x=y");
        Random random = new Random(1);

        for (int trial = 0; trial < 3000; trial++) {
            PathContainer path = PathContainer.parsePath(random.ints(random.nextInt(5), 0, segments.size())
                    .mapToObj(pick -> "/" + segments.get(pick))
                    .collect(Collectors.joining()));

            assertThat(index.matching(path))
                    .as(path.value())
                    .isEqualTo(patterns.stream()
                            .filter(pattern -> pattern.matches(path))
                            .toList());
        }
    }

    @Test
    void looksAtAPathNoMoreOftenForManyPatternsThanForFew() {
        assertThat(looksAmong(2000)).isEqualTo(looksAmong(20));
    }

    private static int looksAmong(int count) {
        List<PathPattern> patterns = IntStream.range(0, count)
                .mapToObj(number -> PathPatternParser.defaultInstance.parse("/{tenant}/things" + number + "/{id}"))
                .toList();
        PathContainer path = PathContainer.parsePath("/acme/things7/1");
        AtomicInteger looks = new AtomicInteger();
        PathContainer counting = new PathContainer() {
            @Override
            public String value() {
                return path.value();
            }

            @Override
            public List<Element> elements() {
                looks.incrementAndGet();
                return path.elements();
            }
        };

        assertThat(new PathIndex<>(patterns, Function.identity()).matching(counting))
                .containsExactly(patterns.get(7));
        return looks.get();
    }
}
