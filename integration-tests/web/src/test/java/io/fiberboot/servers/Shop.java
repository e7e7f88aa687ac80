package io.fiberboot.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberContext;
import io.fiberboot.fiber.FiberProperties;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.web.FiberRequestClassifier;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Profile;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.DefaultHttpFirewall;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.web.socket.TextMessage;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.config.annotation.EnableWebSocket;
import org.springframework.web.socket.config.annotation.WebSocketConfigurer;
import org.springframework.web.socket.handler.TextWebSocketHandler;

/** An application with a little of everything. Its handlers answer with the priority that they have. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableWebSocket
@Import({Shop.Signals.class, Front.class, Front.Mail.class, BackOffice.class})
class Shop {
    /** How a test and the handlers tell each other where they are. */
    static class Signals {
        final List<String> handled = new CopyOnWriteArrayList<>();
        final List<String> spans = new CopyOnWriteArrayList<>();
        private volatile CompletableFuture<Boolean> released = new CompletableFuture<>();

        /** A test that waits in vain then fails, where it would hang. */
        private CompletableFuture<Boolean> releasedOrAMinute() {
            return released.completeOnTimeout(true, 1, TimeUnit.MINUTES);
        }

        /** Keeps the carrier, as code with no checkpoint does. */
        void compute(String name) {
            CompletableFuture<Boolean> until = releasedOrAMinute();
            ThisFiber.yieldNow(); // The turn so far may have loaded classes, and lost its carrier as a blocked one.
            handled.add(name);
            while (!until.isDone()) {
                Thread.onSpinWait();
            }
        }

        void block(String name) {
            CompletableFuture<Boolean> until = releasedOrAMinute();
            handled.add(name);
            until.join();
        }

        void release() {
            released.complete(true);
        }

        void reset() {
            release();
            released = new CompletableFuture<>();
            handled.clear();
            spans.clear();
        }
    }

    /** Returns, for example, {@code <web:reports -10 acme>}, with "thread" for the name if this is no fiber. */
    static String here() {
        FiberProperties own = FiberContext.active().properties();
        String name = ThisFiber.current().map(Fiber::name).orElse("thread");
        return "<" + name + " " + own.getPriority() + (own.getTenant() == null ? "" : " " + own.getTenant()) + ">";
    }

    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
        return http.authorizeHttpRequests(paths -> paths.requestMatchers(
                                request -> request.getRequestURI().startsWith("/me/"))
                        .authenticated()
                        .anyRequest()
                        .permitAll())
                .httpBasic(Customizer.withDefaults())
                .csrf(AbstractHttpConfigurer::disable)
                .build();
    }

    /** The strict one would refuse the odd spellings before they could reach a handler. */
    @Bean
    HttpFirewall lenientFirewall() {
        return new DefaultHttpFirewall();
    }

    @Bean
    InMemoryUserDetailsManager users() {
        return new InMemoryUserDetailsManager(
                User.withUsername("acme").password("{noop}secret").roles("GOLD").build(),
                User.withUsername("globex")
                        .password("{noop}secret")
                        .roles("FREE")
                        .build());
    }

    @Bean
    @Profile("classified")
    FiberRequestClassifier byCustomer() {
        return (request, proposed) -> {
            assertThat(request.getAttribute("filtered"))
                    .as("all filters come first")
                    .isNotNull();
            if (request.getHeader("Tenant") != null) {
                return proposed.withTenant(request.getHeader("Tenant"));
            }
            Principal user = request.getUserPrincipal();
            return proposed.withTenant(user == null ? null : user.getName())
                    .withPriority(proposed.priority() + (request.isUserInRole("GOLD") ? 5 : 0));
        };
    }

    @Bean
    Filter ordinaryFilter() {
        return (request, response, chain) -> {
            request.setAttribute("filtered", true);
            ((HttpServletResponse) response).addHeader("Filtered", here());
            chain.doFilter(request, response);
        };
    }

    @Bean
    ObservationHandler<Observation.Context> spans(Signals signals) {
        return new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                signals.spans.add(context.getHighCardinalityKeyValues().toString());
            }
        };
    }

    @Bean
    WebSocketConfigurer echo(Signals signals) {
        TextWebSocketHandler handler = new TextWebSocketHandler() {
            @Override
            protected void handleTextMessage(WebSocketSession session, TextMessage message) throws IOException {
                if (message.getPayload().equals("compute")) {
                    signals.compute("message");
                }
                session.sendMessage(new TextMessage(message.getPayload() + here()));
            }
        };
        return registry -> registry.addHandler(handler, "/echo");
    }
}
