package io.fiberboot.internal.web;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPattern;

/**
 * Finds the patterns that match a path, without trying them all. Each is filed in a tree under its segments up to the
 * last literal one, and only those along the path's way are tried.
 */
final class PathIndex<T> {
    private final Node<T> root = new Node<>();

    private record Entry<T>(int position, PathPattern pattern, T value) {}

    private static final class Node<T> {
        final List<Entry<T>> entries = new ArrayList<>();

        /** Whether letter case counts is left to the patterns. */
        final Map<String, Node<T>> literals = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

        @Nullable
        Node<T> anySegment;
    }

    PathIndex(List<T> values, Function<T, PathPattern> patternOf) {
        for (int position = 0; position < values.size(); position++) {
            T value = values.get(position);
            PathPattern pattern = patternOf.apply(value);
            nodeFor(pattern).entries.add(new Entry<>(position, pattern, value));
        }
    }

    private Node<T> nodeFor(PathPattern pattern) {
        Node<T> node = root;
        Node<T> lastLiteral = root;
        for (String segment : StringUtils.tokenizeToStringArray(pattern.getPatternString(), "/", false, true)) {
            if (segment.contains("**") || segment.startsWith("{*")) {
                break; // It covers any number of segments.
            }
            if (segment.matches("[^{*?]*")) {
                node = node.literals.computeIfAbsent(segment, _ -> new Node<>());
                lastLiteral = node;
            } else {
                node.anySegment = node.anySegment == null ? new Node<>() : node.anySegment;
                node = node.anySegment;
            }
        }
        return lastLiteral;
    }

    /** Returns the values in the order in which they were given. */
    List<T> matching(PathContainer path) {
        List<Entry<T>> found = new ArrayList<>(2);
        collect(root, path, 0, found);
        if (found.size() <= 1) {
            return found.isEmpty() ? List.of() : List.of(found.getFirst().value);
        }
        found.sort(Comparator.comparingInt(Entry::position));
        return found.stream().map(Entry::value).toList();
    }

    private void collect(@Nullable Node<T> node, PathContainer path, int from, List<Entry<T>> found) {
        if (node == null) {
            return;
        }
        for (Entry<T> entry : node.entries) {
            if (entry.pattern.matches(path)) {
                found.add(entry);
            }
        }
        List<PathContainer.Element> elements = path.elements();
        for (int index = from; index < elements.size(); index++) {
            if (elements.get(index) instanceof PathContainer.PathSegment segment) {
                collect(node.literals.get(segment.valueToMatch()), path, index + 1, found);
                collect(node.anySegment, path, index + 1, found);
                return;
            }
        }
    }
}
