package io.fiberboot.autoconfigure;

import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/**
 * Gives each key one spelling, by following it through the components of {@link FiberConfigurationProperties}.
 *
 * <p>The binder needs that because most keys hold a name that the user chose. It would make two schedulers of
 * {@code night-batch} in a file and {@code NIGHTBATCH} in a variable, and could not read {@code NIGHT_BATCH} at all.
 */
final class SettingKeys {
    /** The key of an element of the one setting that is a list. */
    private static final String ELEMENT = "(?i)fiber\\.http\\.peers\\[.*";

    /** The names in each map, as they were first spelt. */
    private final Map<String, List<String>> names = new HashMap<>();

    private final Set<String> entries = new LinkedHashSet<>();

    /** Returns the keys of the named records so far, such as {@code fiber.schedulers[mail]}. */
    Set<String> entries() {
        return entries;
    }

    /** Returns the key of an entry, and adds the entry unless it has another spelling already. */
    String declare(String map, String name) {
        String key = map + "[" + firstSpelling(map, name) + "]";
        entries.add(key);
        return key;
    }

    /** Returns the key that the setting gives a value, or nothing if it only opens a section or is not ours. */
    Optional<String> keyOf(Setting setting) {
        if (setting.key().contains("[0]") && !setting.key().matches(ELEMENT)) {
            throw setting.mistake(
                    "is in a list", "Write a map: each name followed by a colon, with no dash before it.");
        }
        return follow(
                setting,
                "fiber",
                ResolvableType.forClass(FiberConfigurationProperties.class),
                after(setting.words(), 1));
    }

    private Optional<String> follow(Setting setting, String path, ResolvableType type, List<String> words) {
        if (isValue(type)) {
            return Optional.of(path);
        }
        if (type.toClass() == List.class) {
            return Optional.of(words.isEmpty() ? path : path + "[" + index(setting, words) + "]");
        }
        if (!type.toClass().isRecord()) {
            return followName(setting, path, type.getGeneric(1), words);
        }
        Optional<Step> step = step(setting, type, words);
        if (step.isPresent()) {
            return follow(
                    setting,
                    path + "." + step.get().key(),
                    step.get().type(),
                    step.get().rest());
        }
        boolean named = path.contains("[");
        if (setting.variable() && !named) {
            // It may be another's: Kubernetes sets FIBER_PORT for a service of that name.
            return Optional.empty();
        }
        if (!words.isEmpty()) {
            throw unknownKey(setting, path, type, words);
        }
        return section(
                setting,
                (named ? "Put a name before the key, and under each name" : "Put under it") + " any of: " + list(type)
                        + ".");
    }

    private static String index(Setting setting, List<String> words) {
        if (words.size() > 1 || !words.getFirst().matches("\\d+")) {
            throw setting.mistake("has keys where a list belongs", "Write the values alone, with commas between them.");
        }
        return words.getFirst();
    }

    private Optional<String> followName(Setting setting, String map, ResolvableType entry, List<String> words) {
        if (words.isEmpty()) {
            return section(setting, "Put names under it, each with its " + (isValue(entry) ? "value." : "settings."));
        }
        int length = isValue(entry) ? words.size() : setting.variable() ? nameLength(setting, map, entry, words) : 1;
        String name = String.join("-", words.subList(0, length));
        if (Spelling.uniform(name).isEmpty()) {
            throw setting.mistake("has a name with no letter or digit", "Choose another name than '" + name + "'.");
        }
        return isValue(entry)
                ? Optional.of(map + "[" + firstSpelling(map, name) + "]")
                : follow(setting, declare(map, name), entry, after(words, length));
    }

    /**
     * Finds where the name in a variable ends. If it begins with a known name, the rest is more likely a wrong key than
     * part of a new name: DEFAULT_MAX_THREADS does not declare a scheduler "default-max".
     */
    private int nameLength(Setting setting, String map, ResolvableType entry, List<String> words) {
        List<String> known = names.getOrDefault(map, List.of());
        List<Integer> afterKnownName = IntStream.rangeClosed(1, words.size())
                .filter(length -> Spelling.find(String.join("", words.subList(0, length)), known)
                        .isPresent())
                .boxed()
                .toList();
        return IntStream.range(1, words.size())
                .filter(length -> afterKnownName.isEmpty() || afterKnownName.contains(length))
                .filter(length -> step(setting, entry, after(words, length)).isPresent())
                .findFirst()
                .orElse(afterKnownName.isEmpty() ? 1 : afterKnownName.getLast());
    }

    private record Step(String key, ResolvableType type, List<String> rest) {}

    /** Finds the component that the words begin with. Only a variable spreads a key over several words. */
    private static Optional<Step> step(Setting setting, ResolvableType record, List<String> words) {
        Map<String, ResolvableType> components = components(record);
        for (int length = setting.variable() ? words.size() : Math.min(1, words.size()); length > 0; length--) {
            String written = Spelling.uniform(String.join("", words.subList(0, length)));
            for (Map.Entry<String, ResolvableType> component : components.entrySet()) {
                if (Spelling.uniform(component.getKey()).equals(written)
                        && (length == words.size() || !isValue(component.getValue()))) {
                    return Optional.of(new Step(component.getKey(), component.getValue(), after(words, length)));
                }
            }
        }
        return Optional.empty();
    }

    private String firstSpelling(String map, String name) {
        List<String> known = names.computeIfAbsent(map, _ -> new ArrayList<>());
        return Spelling.find(name, known).orElseGet(() -> {
            known.add(name);
            return name;
        });
    }

    private static Optional<String> section(Setting setting, String cure) {
        if (setting.text().isEmpty()) {
            return Optional.empty();
        }
        throw setting.mistake(
                "has a value where keys belong",
                setting.text().matches("(?s)[\\w.-]+ *[:=].*") ? "Follow each key with a colon and a space." : cure);
    }

    private static FiberSetupException unknownKey(
            Setting setting, String path, ResolvableType type, List<String> words) {
        String keys = "The keys there are: " + list(type) + ".";
        if (setting.variable()) {
            return setting.mistake(
                    "has an unknown key",
                    keys + " To declare a name that begins with another, write it without underscores.");
        }
        int dots = IntStream.range(1, words.size())
                .filter(length -> step(setting, type, after(words, length)).isPresent())
                .findFirst()
                .orElse(setting.text().isEmpty() ? words.size() : 0);
        if (dots == 0 || !path.endsWith("]")) {
            return setting.mistake("has an unknown key", keys);
        }
        int start = setting.words().size() - words.size() - 1;
        String name = String.join(".", setting.words().subList(start, start + 1 + dots));
        return setting.mistake(
                "has a dot in the name '" + name + "', or else an unknown key",
                "Put a name that has a dot in brackets, in YAML as \"[" + name + "]\". " + keys);
    }

    private static Map<String, ResolvableType> components(ResolvableType record) {
        Map<String, ResolvableType> components = new TreeMap<>();
        for (var component : record.toClass().getRecordComponents()) {
            components.put(
                    DataObjectPropertyName.toDashedForm(component.getName()),
                    ResolvableType.forType(component.getGenericType()));
        }
        return components;
    }

    private static String list(ResolvableType record) {
        return String.join(", ", components(record).keySet());
    }

    private static boolean isValue(ResolvableType type) {
        return !type.toClass().isRecord() && type.toClass() != Map.class && type.toClass() != List.class;
    }

    private static List<String> after(List<String> words, int count) {
        return words.subList(count, words.size());
    }
}
