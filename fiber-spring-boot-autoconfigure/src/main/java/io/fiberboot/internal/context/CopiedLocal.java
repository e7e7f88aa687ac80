package io.fiberboot.internal.context;

import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;

/** A thread local of which a fiber gets a copy, because the caller's value may change or expire after the call. */
record CopiedLocal<T>(Supplier<@Nullable T> reader, Consumer<@Nullable T> writer, UnaryOperator<T> copier) {

    /** Spring MVC's locale context reads from the request each time, and the request is recycled. */
    static final CopiedLocal<LocaleContext> LOCALE = new CopiedLocal<>(
            LocaleContextHolder::getLocaleContext,
            LocaleContextHolder::setLocaleContext,
            context -> new SimpleTimeZoneAwareLocaleContext(
                    context.getLocale(),
                    context instanceof TimeZoneAwareLocaleContext zoned ? zoned.getTimeZone() : null));

    /** Returns a copy of the calling thread's value, or null if it has none. */
    @Nullable
    Copy<T> capture() {
        T original = reader.get();
        return original == null ? null : new Copy<>(this, copier.apply(original));
    }

    record Copy<T>(CopiedLocal<T> local, T value) {
        /** Returns a task that runs the given one with the copy. */
        Runnable around(Runnable task) {
            return () -> {
                T previous = local.reader.get();
                local.writer.accept(value);
                try {
                    task.run();
                } finally {
                    local.writer.accept(previous);
                }
            };
        }
    }
}
