package io.fiberboot.autoconfigure;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Finds keys such as {@code mail: {}}, of which Spring Boot 3.5 keeps no trace, by loading their file again. */
final class EmptyYamlMaps {
    /** A source that has nothing but such keys has no origin to ask, so its name must say where it is from. */
    private static final Pattern SOURCE_NAME =
            Pattern.compile("Config resource '(file|class path resource) \\[(.+\\.ya?ml)]' via location .*");

    private static final Pattern EMPTY_MAP = Pattern.compile("\\{\\s*}");

    private EmptyYamlMaps() {}

    static List<String> keysIn(PropertySource<?> source) {
        Matcher name = SOURCE_NAME.matcher(source.getName());
        if (!name.matches()) {
            return List.of();
        }
        Resource file = name.group(1).equals("file")
                ? new FileSystemResource(name.group(2))
                : new ClassPathResource(name.group(2));
        try {
            return file.exists() ? keysIn(file, source.getName()) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + file, e);
        }
    }

    private static List<String> keysIn(Resource file, String sourceName) throws IOException {
        Matcher empty;
        try (InputStream bytes = file.getInputStream()) {
            empty = EMPTY_MAP.matcher(new UnicodeReader(bytes).readAllAsString());
        }
        if (!empty.find()) {
            return List.of();
        }
        // A map with the one key "_" may stand wherever an empty one does, even inside a string.
        Resource marked = new ByteArrayResource(empty.replaceAll("{_}").getBytes(StandardCharsets.UTF_8));
        return new YamlPropertySourceLoader()
                .load(sourceName.replaceFirst(" \\(document #\\d+\\)$", ""), marked).stream()
                        .filter(document -> document.getName().equals(sourceName))
                        .flatMap(document -> Arrays.stream(((EnumerablePropertySource<?>) document).getPropertyNames()))
                        .filter(key -> key.endsWith("._"))
                        .map(key -> key.substring(0, key.length() - 2))
                        .toList();
    }
}
