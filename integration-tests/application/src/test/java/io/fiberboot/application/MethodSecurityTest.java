package io.fiberboot.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.autoconfigure.FiberAutoConfiguration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.core.context.SecurityContextImpl;

class MethodSecurityTest {
    private final OwnStrategy strategy = new OwnStrategy();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(FiberAutoConfiguration.class))
            .withUserConfiguration(Secured.class)
            .withBean(SecurityContextHolderStrategy.class, () -> strategy)
            .withBean(Vault.class);

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    static class Secured {}

    /** Spring Security's own strategies are not public, so an application that wants a bean writes one. */
    static final class OwnStrategy implements SecurityContextHolderStrategy {
        @SuppressWarnings("ThreadLocalUsage") // Each application context has its own.
        private final ThreadLocal<SecurityContext> current = ThreadLocal.withInitial(SecurityContextImpl::new);

        @Override
        public void clearContext() {
            current.remove();
        }

        @Override
        public SecurityContext getContext() {
            return current.get();
        }

        @Override
        public void setContext(SecurityContext context) {
            current.set(context);
        }

        @Override
        public SecurityContext createEmptyContext() {
            return new SecurityContextImpl();
        }
    }

    static class Vault {
        @FiberAsync
        @PreAuthorize("hasRole('ADMIN')")
        public <T> CompletableFuture<T> openLater(Supplier<T> content) {
            return CompletableFuture.completedFuture(content.get());
        }

        @PreAuthorize("hasRole('ADMIN')")
        public String open() {
            return "open";
        }
    }

    private void logIn(String role) {
        strategy.getContext().setAuthentication(new TestingAuthenticationToken("alice", "", role));
    }

    @Test
    void preAuthorizeFindsTheAuthenticationOfAStrategyBean() {
        runner.run(context -> {
            Vault vault = context.getBean(Vault.class);
            AsyncTaskExecutor executor = context.getBean("defaultFiberExecutor", AsyncTaskExecutor.class);
            logIn("ROLE_ADMIN");
            assertThat(SecurityContextHolder.getContext().getAuthentication()).isNull();
            assertThat(vault.openLater(vault::open).get()).isEqualTo("open");
            assertThat(executor.submit(vault::open).get()).isEqualTo("open");
            assertThat(CompletableFuture.supplyAsync(vault::open, executor).get())
                    .isEqualTo("open");
            assertThat(vault.openLater(strategy::getContext).get()).isNotSameAs(strategy.getContext());

            logIn("ROLE_GUEST");
            assertThatThrownBy(vault.openLater(() -> "open")::get).hasCauseInstanceOf(AccessDeniedException.class);
            assertThatThrownBy(executor.submit(vault::open)::get).hasCauseInstanceOf(AccessDeniedException.class);
        });
    }
}
