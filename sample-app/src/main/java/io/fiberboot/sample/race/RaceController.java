package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.OrderBook;
import io.fiberboot.sample.orders.Workload;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Runs one race or overload at a time, as each would spoil the other's figures, and reports on the latest of each. */
@RestController
class RaceController {
    private static final int MOST_SECONDS = 20;

    private final OnVirtualThreads virtualThreads;
    private final OnFibers fibers;
    private final OrderBook orders;
    private final int connections;
    private volatile Optional<Race> race = Optional.empty();
    private volatile Optional<Overload> overload = Optional.empty();

    RaceController(
            OnVirtualThreads virtualThreads,
            OnFibers fibers,
            OrderBook orders,
            @Value("${spring.datasource.hikari.maximum-pool-size:10}") int connections) {
        this.virtualThreads = virtualThreads;
        this.fibers = fibers;
        this.orders = orders;
        this.connections = connections;
    }

    @PostMapping("/race")
    @ResponseStatus(HttpStatus.ACCEPTED)
    synchronized Race.Report startRace(
            @RequestParam(defaultValue = "COMPUTE") Workload workload, @RequestParam(defaultValue = "10") int seconds) {
        checkMayStart(seconds);
        Race started = new Race(virtualThreads, fibers, workload, Duration.ofSeconds(seconds));
        race = Optional.of(started);
        launch(started);
        return started.report();
    }

    @PostMapping("/overload")
    @ResponseStatus(HttpStatus.ACCEPTED)
    synchronized Overload.Report startOverload(
            @RequestParam(defaultValue = "12") int seconds, HttpServletRequest request) throws URISyntaxException {
        checkMayStart(seconds);
        // The socket's own address. With the Host header, a caller could send the load elsewhere.
        URI self = new URI(
                "http",
                null,
                request.getLocalAddr(),
                request.getLocalPort(),
                request.getContextPath() + "/",
                null,
                null);
        Overload started = new Overload(orders, self, connections, seconds);
        overload = Optional.of(started);
        launch(started);
        return started.report();
    }

    @GetMapping("/race")
    ResponseEntity<Race.Report> race() {
        return orNoContent(race.map(Race::report));
    }

    @GetMapping("/overload")
    ResponseEntity<Overload.Report> overload() {
        return orNoContent(overload.map(Overload::report));
    }

    /** Stops whichever is running. */
    @DeleteMapping({"/race", "/overload"})
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @EventListener(ContextClosedEvent.class)
    void stop() {
        race.filter(Race::isRunning).ifPresent(Race::stop);
        overload.ifPresent(Overload::stop);
    }

    private void checkMayStart(int seconds) {
        if (seconds < 1 || seconds > MOST_SECONDS) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "seconds must be from 1 to " + MOST_SECONDS + ", but is " + seconds + ".");
        }
        if (race.filter(Race::isRunning).isPresent()
                || overload.filter(latest -> latest.report().running()).isPresent()) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT, "A flood or an overload is running. Stop it, or wait for its end.");
        }
    }

    /** A platform thread, so that the load does not wait for either contender's carriers. */
    private static void launch(Runnable load) {
        Thread.ofPlatform().name("load").daemon().start(load);
    }

    private static <T> ResponseEntity<T> orNoContent(Optional<T> report) {
        return report.map(ResponseEntity::ok)
                .orElseGet(() -> ResponseEntity.noContent().build());
    }
}
