package io.fiberboot.autoconfigure;

import io.fiberboot.internal.http.HostPattern;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.Spelling;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.converter.GenericConverter;

/**
 * Converts a setting for the binder, and an empty one to null, which gives the default. It is stricter than Spring,
 * which cuts 2.5 down to 2 and takes 30 for milliseconds.
 */
final class SettingConverter implements GenericConverter {

    @Override
    public Set<ConvertiblePair> getConvertibleTypes() {
        return Set.of(new ConvertiblePair(Setting.class, Object.class));
    }

    @Override
    public @Nullable Object convert(@Nullable Object source, TypeDescriptor sourceType, TypeDescriptor target) {
        Class<?> type = target.getObjectType();
        if (source instanceof Setting list && type == List.class) {
            return Arrays.stream(list.text().split(","))
                    .filter(element -> !element.isBlank())
                    .map(element -> hostPattern(list, element.strip()))
                    .toList();
        }
        if (!(source instanceof Setting setting) || setting.text().isEmpty()) {
            return null;
        }
        if (type == HostPattern.class) {
            return hostPattern(setting, setting.text());
        }
        AtLeast least = target.getAnnotation(AtLeast.class);
        if (type == Integer.class) {
            return wholeNumber(setting, least);
        }
        if (type == Duration.class) {
            return duration(setting, least != null && least.value() > 0);
        }
        if (type.isEnum()) {
            return constant(setting, type.getEnumConstants());
        }
        try {
            return ApplicationConversionService.getSharedInstance().convert(setting.text(), target);
        } catch (ConversionException _) {
            throw invalid(setting, type == Boolean.class ? "true or false" : "a " + type.getSimpleName());
        }
    }

    /** Takes {@code 100_000} from any source, as YAML does, but no point: YAML reads {@code 100.000} as a hundred. */
    private static int wholeNumber(Setting setting, @Nullable AtLeast least) {
        String choices = least == null ? "a whole number" : "a whole number, " + least.value() + " or more";
        try {
            int number = Integer.parseInt(setting.text().replace("_", ""));
            if (least != null && number < least.value()) {
                throw invalid(setting, choices);
            }
            return number;
        } catch (NumberFormatException _) {
            throw invalid(setting, choices);
        }
    }

    private static Duration duration(Setting setting, boolean positive) {
        return Spelling.duration(setting.text())
                .filter(duration -> positive ? duration.isPositive() : !duration.isNegative())
                .orElseThrow(() -> invalid(
                        setting,
                        (positive ? "a positive" : "a") + " duration with its unit, such as 500ms, 30s or 2m"));
    }

    private static HostPattern hostPattern(Setting setting, String text) {
        return HostPattern.parse(text)
                .orElseThrow(() -> invalid(
                        setting,
                        HostPattern.parse(HostPattern.hostIn(text))
                                .map(host -> "the host alone, with no scheme, port or path: " + host)
                                .orElse("a host, such as inventory, or *. and a domain, such as *.svc.cluster.local")));
    }

    private static Object constant(Setting setting, Object[] constants) {
        var names = Arrays.stream(constants)
                .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
                .toList();
        int index = names.indexOf(setting.text().toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw invalid(setting, "one of: " + String.join(", ", names));
        }
        return constants[index];
    }

    private static FiberSetupException invalid(Setting setting, String choices) {
        return setting.mistake("is not valid", "Use " + choices + ".");
    }
}
