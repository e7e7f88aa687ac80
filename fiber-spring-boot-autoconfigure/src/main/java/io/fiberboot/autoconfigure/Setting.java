package io.fiberboot.autoconfigure;

import io.fiberboot.annotation.FiberSetupException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * One key under {@code fiber} and its value, as somebody wrote them.
 *
 * @param words the parts of the key after {@code fiber}
 * @param variable whether it is an environment variable, where a dash and a dot may both have become an underscore
 * @param text the value, with placeholders resolved
 */
record Setting(List<String> words, boolean variable, String text, ConfigurationProperty property) {
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("fiber");

    /** Returns the settings from the lowest precedence to the highest, and within a source the shortest keys first. */
    static List<Setting> allIn(Environment environment) {
        PropertySourcesPlaceholdersResolver placeholders = new PropertySourcesPlaceholdersResolver(environment);
        List<Setting> settings = new ArrayList<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                boolean variable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
                settings.addAll(
                        0,
                        names.stream()
                                .filter(ROOT::isAncestorOf)
                                .sorted(Comparator.comparingInt(ConfigurationPropertyName::getNumberOfElements))
                                .map(source::getConfigurationProperty)
                                .filter(Objects::nonNull)
                                .map(property -> new Setting(
                                        wordsOf(property.getName()),
                                        variable,
                                        Objects.toString(placeholders.resolvePlaceholders(property.getValue()), "")
                                                .strip(),
                                        property))
                                .toList());
            }
        }
        return settings;
    }

    private static List<String> wordsOf(ConfigurationPropertyName name) {
        return IntStream.range(1, name.getNumberOfElements())
                .mapToObj(index -> name.getElement(index, Form.ORIGINAL))
                .toList();
    }

    boolean isInList() {
        return !variable && property.getName().toString().matches(".*\\[\\d+].*");
    }

    Object parse(ValueType type) {
        return type.parser().apply(text).orElseThrow(() -> mistake("is not valid", "Use " + type.choices() + "."));
    }

    /** Returns an exception that names the key, the value and where they stand. */
    FiberSetupException mistake(String problem, String cure) {
        String origin = property.getOrigin() == null ? "" : "\nOrigin: " + property.getOrigin();
        return new FiberSetupException(
                "The setting fiber." + String.join(".", words) + " = '" + text + "' " + problem + "." + origin, cure);
    }
}
