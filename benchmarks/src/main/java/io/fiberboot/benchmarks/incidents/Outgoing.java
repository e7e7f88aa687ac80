package io.fiberboot.benchmarks.incidents;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.benchmarks.trial.Cpu;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.ClientHttpRequestFactorySettings;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.HttpStatusCodeException;
import org.springframework.web.client.RestClient;

/**
 * The endpoints of a {@link Store} that calls another through Apache HttpClient. Only the exports have a priority. A path
 * names a client, whose pool is {@code small} as Spring Boot makes it or else {@code large}, and then the other's path.
 */
@RestController
@ConditionalOnProperty(Outgoing.NEXT)
@Import(Outgoing.Hurried.class)
class Outgoing {
    /** The setting that has the port of the next service. */
    static final String NEXT = "store.next";

    private static final int PATIENCE_MILLIS = 200;
    private static final int LARGE = 400;

    private final Map<String, RestClient> clients = new ConcurrentHashMap<>();
    private final Map<Integer, Semaphore> semaphores = new ConcurrentHashMap<>();
    private final ObjectProvider<RestClient.Builder> builders;
    private final HttpComponentsClientHttpRequestFactoryBuilder apache;
    private final Hurried hurried;
    private final int next;

    Outgoing(
            ObjectProvider<RestClient.Builder> builders,
            ClientHttpRequestFactoryBuilder<?> apache,
            Hurried hurried,
            @Value("${" + NEXT + "}") int next) {
        this.builders = builders;
        this.apache = (HttpComponentsClientHttpRequestFactoryBuilder) apache;
        this.hurried = hurried;
        this.next = next;
    }

    /** Returns the settings of an instance that calls the one at the port. */
    static String[] calling(int port) {
        return new String[] {
            NEXT + "=" + port, "fiber.http.peers=127.0.0.1", "spring.datasource.hikari.maximum-pool-size=1"
        };
    }

    /** The endpoints of the service that is called, beside its {@code /query}. None has a priority. */
    @RestController
    static class Called {
        private final AtomicInteger late = new AtomicInteger();

        @GetMapping("/wait/{millis}")
        String await(@PathVariable int millis) throws InterruptedException {
            Thread.sleep(millis);
            return "done";
        }

        /** Counts the work that begins when its caller, by the clock that they share, has given up. */
        @GetMapping("/compute/{millis}")
        String compute(@PathVariable int millis, @RequestParam(defaultValue = "" + Long.MAX_VALUE) long by) {
            if (System.currentTimeMillis() > by) {
                late.incrementAndGet();
            }
            Cpu.burn(millis * 1_000);
            return "done";
        }

        @GetMapping("/late")
        int late() {
            return late.getAndSet(0);
        }
    }

    static class Hurried {
        /** Without the starter it runs on its caller, and the client's read timeout ends it. */
        @FiberAsync(timeout = PATIENCE_MILLIS + "ms")
        CompletableFuture<Void> run(Runnable call) {
            call.run();
            return CompletableFuture.completedFuture(null);
        }
    }

    @GetMapping("/quote/{client}/{work}/{millis}")
    String quote(@PathVariable String client, @PathVariable String work, @PathVariable int millis) {
        return call(client, "/" + work + "/" + millis);
    }

    /** Takes the size of a semaphore in front of the call, or 0 for none. */
    @GetMapping("/export/{client}/{work}/{millis}")
    @FiberPriority(-10)
    String export(
            @PathVariable String client,
            @PathVariable String work,
            @PathVariable int millis,
            @RequestParam(defaultValue = "0") int permits)
            throws InterruptedException {
        if (permits == 0) {
            return quote(client, work, millis);
        }
        Semaphore semaphore = semaphores.computeIfAbsent(permits, _ -> new Semaphore(permits, true));
        semaphore.acquire();
        try {
            return quote(client, work, millis);
        } finally {
            semaphore.release();
        }
    }

    @GetMapping("/export/nested")
    @FiberPriority(-10)
    String nested() {
        try (ClientHttpResponse _ = client("small").get().uri("/wait/10").exchange((_, open) -> open, false)) {
            return call("small", "/wait/10");
        }
    }

    @GetMapping("/hurried/{millis}")
    String hurried(@PathVariable int millis) {
        long by = System.currentTimeMillis() + PATIENCE_MILLIS;
        hurried.run(() -> call("hurried", "/compute/" + millis + "?by=" + by)).join();
        return "done";
    }

    @GetMapping("/repeat/{calls}")
    String repeat(@PathVariable int calls) {
        for (int count = 0; count < calls; count++) {
            call("small", "/late");
        }
        return "done";
    }

    @ExceptionHandler
    ResponseEntity<String> passOn(HttpStatusCodeException failure) {
        return ResponseEntity.status(failure.getStatusCode()).body("failed");
    }

    private String call(String client, String path) {
        return String.valueOf(client(client).get().uri(path).retrieve().body(String.class));
    }

    private RestClient client(String name) {
        return clients.computeIfAbsent(name, _ -> {
            var settings = ClientHttpRequestFactorySettings.defaults()
                    .withReadTimeout(Duration.ofMillis(name.equals("hurried") ? PATIENCE_MILLIS : 60_000));
            var sized = name.startsWith("small")
                    ? apache
                    : apache.withConnectionManagerCustomizer(
                            pool -> pool.setMaxConnPerRoute(LARGE).setMaxConnTotal(LARGE));
            return builders.getObject()
                    .baseUrl("http://127.0.0.1:" + next)
                    .requestFactory(sized.build(settings))
                    .build();
        });
    }
}
