package io.fiberboot.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.annotation.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import io.fiberboot.scheduler.GroupLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.env.Environment;

/**
 * Checks the settings and gives each one spelling, before Spring's binder makes records of them.
 *
 * <p>The binder alone would not do, because most keys hold a name that the user chose. It would make two schedulers of
 * {@code night-batch} in a file and {@code NIGHTBATCH} in a variable, and pass over a misspelt variable in silence.
 */
final class SettingsReader {
    static final Map<String, ValueType> ROOT_KEYS =
            Map.of("enabled", ValueType.SWITCH, "shutdown-timeout", ValueType.DURATION);
    static final Map<String, ValueType> SCHEDULER_KEYS = Map.of(
            "algorithm",
            ValueType.TEXT,
            "threads",
            ValueType.atLeast(1),
            "spare-threads",
            ValueType.atLeast(0),
            "capacity",
            ValueType.atLeast(1),
            "thread-priority",
            ValueType.THREAD_PRIORITY,
            "time-slice",
            ValueType.POSITIVE_DURATION);
    static final Map<String, ValueType> GROUP_KEYS = Map.of(
            "max-concurrency", ValueType.atLeast(1),
            "queue-capacity", ValueType.atLeast(0),
            "max-wait", ValueType.POSITIVE_DURATION);

    private static final String PRIORITIES = "priorities";
    private static final String SCHEDULERS = "schedulers";
    private static final String GROUPS = "groups";

    /** The names declared so far in each map, as they were first spelt. */
    private final Map<String, List<String>> names = new HashMap<>();

    /** What makes an entry exist even if it has no setting. */
    private final Map<String, Object> values = new LinkedHashMap<>();

    /** The setting that wins for each key. One that is overridden may hold anything. */
    private final Map<String, Winner> winners = new LinkedHashMap<>();

    private record Winner(Setting setting, ValueType type) {}

    private SettingsReader() {}

    /** Throws a {@link FiberSetupException} at the first mistake. */
    static FiberConfigurationProperties read(Environment environment) {
        SettingsReader reader = new SettingsReader();
        reader.declareScheduler(FiberSchedulers.DEFAULT);
        Setting.allIn(environment).forEach(reader::add);
        reader.winners.forEach((key, winner) -> {
            if (!winner.setting().text().isEmpty()) {
                reader.values.put(key, winner.setting().parse(winner.type()));
            }
        });
        return new Binder(new MapConfigurationPropertySource(reader.values))
                .bindOrCreate("fiber", FiberConfigurationProperties.class);
    }

    /** Reads {@code fiber.enabled} alone, so that it works whatever else is wrong. */
    static boolean isEnabled(Environment environment) {
        return Setting.allIn(environment).reversed().stream()
                .filter(setting ->
                        setting.words().size() == 1 && is(setting.words().getFirst(), "enabled"))
                .findFirst()
                .filter(setting -> !setting.text().isEmpty())
                .map(setting -> (Boolean) setting.parse(ValueType.SWITCH))
                .orElse(true);
    }

    private void add(Setting setting) {
        List<String> words = setting.words();
        List<String> rest = words.subList(1, words.size());
        if (setting.isInList()) {
            throw setting.mistake(
                    "is in a list", "Write a map: each name followed by a colon, with no dash before it.");
        }
        Optional<String> rootKey = key(setting, words, ROOT_KEYS);
        if (rootKey.isPresent()) {
            set("fiber", rootKey.get(), ROOT_KEYS, setting);
        } else if (is(words.getFirst(), SCHEDULERS)) {
            addToSchedulers(setting, rest);
        } else if (is(words.getFirst(), PRIORITIES)) {
            addToPriorities(setting, rest);
        } else if (!setting.variable()) {
            // A variable may be another's: Kubernetes sets FIBER_PORT for a service of that name.
            throw unknownKey(setting, ROOT_KEYS, PRIORITIES, SCHEDULERS);
        }
    }

    private void addToPriorities(Setting setting, List<String> words) {
        if (words.isEmpty()) {
            requireNoValue(setting, "Put names and numbers under it, such as urgent: 10.");
        } else {
            String name = declare("fiber." + PRIORITIES, String.join("-", words));
            winners.put("fiber." + PRIORITIES + "[" + name + "]", new Winner(setting, ValueType.NUMBER));
        }
    }

    private void addToSchedulers(Setting setting, List<String> words) {
        String map = "fiber." + SCHEDULERS;
        if (words.isEmpty()) {
            requireNoValue(setting, "Put the names of schedulers under it, and their settings under those.");
            return;
        }
        for (int index = 1; index < words.size(); index++) {
            if (is(words.get(index), GROUPS)) {
                String name = name(setting, map, words.subList(0, index))
                        .orElseThrow(() -> unknownKey(setting, SCHEDULER_KEYS, GROUPS));
                addToGroups(setting, declareScheduler(name) + "." + GROUPS, words.subList(index + 1, words.size()));
                return;
            }
        }
        Entry entry = entry(setting, map, words, SCHEDULER_KEYS)
                .orElseThrow(() -> unknownKey(setting, SCHEDULER_KEYS, GROUPS));
        String path = declareScheduler(entry.name());
        entry.key().ifPresent(key -> set(path, key, SCHEDULER_KEYS, setting));
    }

    private void addToGroups(Setting setting, String map, List<String> words) {
        if (words.isEmpty()) {
            requireNoValue(setting, "Put the names of groups under it, and their limits under those.");
            return;
        }
        Entry entry = entry(setting, map, words, GROUP_KEYS).orElseThrow(() -> unknownKey(setting, GROUP_KEYS));
        String path = map + "[" + declare(map, entry.name()) + "]";
        values.put(path + ".queue-capacity", GroupLimits.DEFAULT_QUEUE_CAPACITY);
        entry.key().ifPresent(key -> set(path, key, GROUP_KEYS, setting));
    }

    private record Entry(String name, Optional<String> key) {}

    /** Splits the words into a name and the longest key that ends them. A name may stand alone if it has no value. */
    private Optional<Entry> entry(Setting setting, String map, List<String> words, Map<String, ValueType> keys) {
        if (words.size() == 1) {
            requireNoValue(setting, "Put a name before the key, and under each name any of: " + list(keys) + ".");
            return Optional.of(new Entry(words.getFirst(), Optional.empty()));
        }
        for (int split = 1; split < words.size(); split++) {
            Optional<String> key = key(setting, words.subList(split, words.size()), keys);
            if (key.isPresent()) {
                return name(setting, map, words.subList(0, split)).map(name -> new Entry(name, key));
            }
        }
        return Optional.empty();
    }

    /**
     * Only a variable spreads a name over several words. If they begin with another name, the rest is more likely part
     * of a wrong key: DEFAULT_MAX_THREADS does not declare a scheduler "default-max".
     */
    private Optional<String> name(Setting setting, String map, List<String> words) {
        String name = String.join("-", words);
        List<String> declared = names.getOrDefault(map, List.of());
        if (words.size() == 1) {
            return Optional.of(name);
        }
        if (!setting.variable()) {
            return Optional.empty();
        }
        for (int length = words.size(); length > 0; length--) {
            if (Spelling.find(String.join("", words.subList(0, length)), declared)
                    .isPresent()) {
                return length == words.size() ? Optional.of(name) : Optional.empty();
            }
        }
        return Optional.of(name);
    }

    private static Optional<String> key(Setting setting, List<String> words, Map<String, ValueType> keys) {
        return words.size() == 1 || setting.variable()
                ? Spelling.find(String.join("", words), keys.keySet())
                : Optional.empty();
    }

    private String declareScheduler(String name) {
        String path = "fiber." + SCHEDULERS + "[" + declare("fiber." + SCHEDULERS, name) + "]";
        values.put(path + ".algorithm", Algorithms.DEFAULT);
        return path;
    }

    private String declare(String map, String name) {
        List<String> declared = names.computeIfAbsent(map, _ -> new ArrayList<>());
        return Spelling.find(name, declared).orElseGet(() -> {
            declared.add(name);
            return name;
        });
    }

    private void set(String path, String key, Map<String, ValueType> keys, Setting setting) {
        winners.put(path + "." + key, new Winner(setting, requireNonNull(keys.get(key))));
    }

    private static void requireNoValue(Setting setting, String cure) {
        if (!setting.text().isEmpty()) {
            throw setting.mistake("has a value where keys belong", cure);
        }
    }

    private static FiberSetupException unknownKey(Setting setting, Map<String, ValueType> keys, String... maps) {
        String hint =
                setting.variable() ? " To declare a name that begins with another, write it without underscores." : "";
        return setting.mistake("has an unknown key", "The keys there are: " + list(keys, maps) + "." + hint);
    }

    private static String list(Map<String, ValueType> keys, String... maps) {
        TreeSet<String> all = new TreeSet<>(keys.keySet());
        all.addAll(List.of(maps));
        return String.join(", ", all);
    }

    private static boolean is(String word, String key) {
        return Spelling.uniform(word).equals(key);
    }
}
