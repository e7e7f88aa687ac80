package io.fiberboot.internal.context;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/** The places where Spring Security keeps an authentication. Only this class needs Spring Security to load. */
final class SecurityLocals {
    private SecurityLocals() {}

    /** Returns the static holder, and each strategy bean: filters and method security use such a bean in its place. */
    static List<CopiedLocal<?>> in(BeanFactory beans) {
        List<CopiedLocal<?>> locals = new ArrayList<>();
        locals.add(of(SecurityContextHolder::getContextHolderStrategy));
        beans.getBeanProvider(SecurityContextHolderStrategy.class).forEach(bean -> locals.add(of(() -> bean)));
        return locals;
    }

    /** The copy is a new context, so that a later login or logout on one side leaves the other alone. */
    private static CopiedLocal<SecurityContext> of(Supplier<SecurityContextHolderStrategy> strategy) {
        return new CopiedLocal<>(
                () -> strategy.get().getContext(),
                context -> strategy.get().setContext(requireNonNull(context)),
                original -> {
                    SecurityContext copy = strategy.get().createEmptyContext();
                    copy.setAuthentication(original.getAuthentication());
                    return copy;
                });
    }
}
