package io.fiberboot.annotation;

import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;

/** Carries the authentication in a new context, so that a later login or logout on one side leaves the other alone. */
final class AuthenticationAccessor implements ThreadLocalAccessor<Authentication> {

    @Override
    public Object key() {
        return Authentication.class;
    }

    @Override
    public @Nullable Authentication getValue() {
        return SecurityContextHolder.getContext().getAuthentication();
    }

    @Override
    public void setValue(Authentication authentication) {
        SecurityContext context = SecurityContextHolder.createEmptyContext();
        context.setAuthentication(authentication);
        SecurityContextHolder.setContext(context);
    }

    @Override
    public void setValue() {
        SecurityContextHolder.clearContext();
    }
}
