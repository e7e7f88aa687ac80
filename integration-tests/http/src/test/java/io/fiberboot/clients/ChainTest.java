package io.fiberboot.clients;

import static io.fiberboot.clients.Service.within;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

class ChainTest {
    /** A service in which nothing is marked. */
    @EnableAutoConfiguration
    @RestController
    static class Middle {
        private final RestClient client;
        private final Upstream third;

        Middle(RestClient.Builder builder, Upstream third) {
            this.client = builder.build();
            this.third = third;
        }

        @GetMapping("/relay")
        String relay() {
            return client.get().uri(third.peer("/end")).retrieve().body(String.class);
        }
    }

    @Test
    void priorityAndDeadlineReachAThirdServiceButNobodyIsRaised() throws Exception {
        try (Upstream third = new Upstream();
                Service first = new Service(Service.Plain.class, Upstream.PEERS);
                var middle = new SpringApplicationBuilder(Middle.class)
                        .initializers(context -> context.getBeanFactory().registerSingleton("third", third))
                        .properties(
                                Upstream.PEERS,
                                "fiber.web.enabled=true",
                                "server.address=127.0.0.1",
                                "server.port=0",
                                "spring.cloud.compatibility-verifier.enabled=false")
                        .run()) {
            URI relay = URI.create(
                    "http://localhost:" + middle.getEnvironment().getProperty("local.server.port") + "/relay");
            RestClient client = first.restClient();
            var call = within(
                    Duration.ofMinutes(1),
                    () -> client.get().uri(relay).retrieve().body(String.class));
            first.call(-10, call).get();
            first.call(10, call).get();

            assertThat(third.seen)
                    .extracting(seen -> seen.header("Fiber-Priority"))
                    .containsExactly("-10", "0");
            assertThat(Double.parseDouble(third.seen.getFirst().header("Expect-Within")))
                    .isBetween(0.001, 60.0);
        }
    }
}
