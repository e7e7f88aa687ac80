package io.fiberboot.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Has Spring Boot's binder read the settings, with keys from {@link SettingKeys} and values from {@link SettingConverter}. */
final class SettingsReader {
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("fiber");

    private final SettingKeys keys = new SettingKeys();
    private final Environment environment;
    private final PlaceholdersResolver placeholders;

    private SettingsReader(Environment environment) {
        this.environment = environment;
        this.placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    /** Throws a {@link FiberSetupException} at the first mistake. */
    static FiberConfigurationProperties read(Environment environment) {
        return new SettingsReader(environment).bind(FiberConfigurationProperties.class, _ -> true);
    }

    /** Reads {@code fiber.enabled} alone, so that it works whatever else is wrong. */
    static boolean isEnabled(Environment environment) {
        return new SettingsReader(environment)
                .bind(
                        Switch.class,
                        setting -> Spelling.uniform(String.join("", setting.words()))
                                .equals("fiberenabled"))
                .enabled();
    }

    record Switch(@DefaultValue("true") boolean enabled) {}

    private <T> T bind(Class<T> type, Predicate<Setting> wanted) {
        GenericConversionService conversions = new GenericConversionService();
        conversions.addConverter(new SettingConverter());
        try {
            return new Binder(sources(wanted), PlaceholdersResolver.NONE, conversions)
                    .bindOrCreate(ROOT, Bindable.of(type), new DefaultsForEmptyValues());
        } catch (BindException e) {
            throw e.getCause() != null && e.getCause().getCause() instanceof FiberSetupException mistake ? mistake : e;
        }
    }

    private List<ConfigurationPropertySource> sources(Predicate<Setting> wanted) {
        List<ConfigurationPropertySource> written = new ArrayList<>();
        ConfigurationPropertySources.get(environment).forEach(written::add);
        List<ConfigurationPropertySource> sources = new ArrayList<>();
        keys.declare("fiber.schedulers", FiberSchedulers.DEFAULT);
        // From the lowest precedence up, so that a name keeps the spelling of the file that a variable overrides.
        for (ConfigurationPropertySource source : written.reversed()) {
            sources.addFirst(respell(source, wanted));
        }
        // The marks make an entry exist even if it has no keys, and keep the order of declaration.
        MapConfigurationPropertySource entries = new MapConfigurationPropertySource();
        keys.entries().forEach(key -> entries.put(key, new Object()));
        sources.addFirst(entries);
        return sources;
    }

    private ConfigurationPropertySource respell(ConfigurationPropertySource source, Predicate<Setting> wanted) {
        if (!(source.getUnderlyingSource() instanceof PropertySource<?> written)) {
            return source;
        }
        if (!(source instanceof IterableConfigurationPropertySource names)) {
            return name -> {
                String key = String.join(".", Setting.wordsOf(name.toString()));
                return written.getProperty(key) == null
                        ? null
                        : new ConfigurationProperty(name, Setting.of(written, key, placeholders), null);
            };
        }
        MapConfigurationPropertySource respelt = new MapConfigurationPropertySource();
        keysIn(names, (EnumerablePropertySource<?>) written)
                .map(key -> Setting.of(written, key, placeholders))
                .filter(wanted)
                .sorted(Comparator.comparingInt(setting -> setting.words().size()))
                .forEachOrdered(setting -> keys.keyOf(setting).ifPresent(key -> respelt.put(key, setting)));
        return respelt;
    }

    /** Returns the keys under {@code fiber} as they were written. */
    private static Stream<String> keysIn(
            IterableConfigurationPropertySource names, EnumerablePropertySource<?> written) {
        if (written instanceof SystemEnvironmentPropertySource) {
            // Only Spring Boot knows the application's environment prefix.
            return names.stream()
                    .filter(ROOT::isAncestorOf)
                    .flatMap(name -> Stream.ofNullable(names.getConfigurationProperty(name)))
                    .map(property -> ((PropertySourceOrigin) requireNonNull(property.getOrigin())).getPropertyName());
        }
        return Stream.concat(Arrays.stream(written.getPropertyNames()), EmptyYamlMaps.keysIn(written).stream())
                .filter(key -> key.matches("(?is)fiber([.\\[].*)?"));
    }

    private static final class DefaultsForEmptyValues implements BindHandler {
        /** An empty value converts to null, which a primitive cannot take. */
        @Override
        public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
            return target.getType().toClass().isPrimitive()
                    ? Bindable.<T>of(target.getBoxedType()).withAnnotations(target.getAnnotations())
                    : target;
        }

        /** The binder cannot convert the mark of an entry, and says so if no key under the entry has a value. */
        @Override
        public Object onFailure(
                ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
                throws Exception {
            if (error instanceof ConverterNotFoundException
                    && target.getType().toClass().isRecord()) {
                return new Binder(new MapConfigurationPropertySource()).bindOrCreate(name, target, null);
            }
            throw error;
        }
    }
}
