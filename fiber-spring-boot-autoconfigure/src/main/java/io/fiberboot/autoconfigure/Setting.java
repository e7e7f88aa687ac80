package io.fiberboot.autoconfigure;

import io.fiberboot.internal.support.FiberSetupException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * One key and its value, as somebody wrote them.
 *
 * @param words the parts of the key, from {@code fiber} on
 * @param variable whether it is an environment variable, where a dash and a dot may both have become an underscore
 * @param text the value, with placeholders resolved
 */
record Setting(String key, List<String> words, boolean variable, String text, Origin origin) {
    private static final Pattern WORD = Pattern.compile("(?<=\\[)[^\\[\\]]+(?=])|[^.\\[\\]]+");

    static Setting of(PropertySource<?> source, String key, PlaceholdersResolver placeholders) {
        boolean variable = source instanceof SystemEnvironmentPropertySource;
        // A variable may begin with the application's environment prefix.
        String dotted =
                variable ? key.toLowerCase(Locale.ROOT).replace('_', '.').replaceFirst("^.*?\\b(?=fiber\\.)", "") : key;
        String text = String.valueOf(placeholders.resolvePlaceholders(text(source.getProperty(key))));
        return new Setting(key, wordsOf(dotted), variable, text.strip(), PropertySourceOrigin.get(source, key));
    }

    /** Splits a key at its dots, but for those in brackets. Spring's parser would drop every letter outside ASCII. */
    static List<String> wordsOf(String key) {
        return WORD.matcher(key).results().map(MatchResult::group).toList();
    }

    private static String text(@Nullable Object value) {
        return switch (value) {
            case null -> "";
            case Map<?, ?> map when map.isEmpty() -> "";
            case Collection<?> list when list.isEmpty() -> "";
            default -> value.toString();
        };
    }

    /** Returns an exception that names the key, the value and where they stand. */
    FiberSetupException mistake(String problem, String cure) {
        return new FiberSetupException(
                "The setting " + key + " = '" + text + "' " + problem + ".\nOrigin: " + origin, cure);
    }
}
