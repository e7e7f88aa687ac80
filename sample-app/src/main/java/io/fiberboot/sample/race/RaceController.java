package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.Workload;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Runs one race at a time, and reports on the latest. */
@RestController
@RequestMapping("/race")
class RaceController {
    private static final int MOST_SECONDS = 20;

    private final OnVirtualThreads virtualThreads;
    private final OnFibers fibers;
    private volatile @Nullable Race latest;

    RaceController(OnVirtualThreads virtualThreads, OnFibers fibers) {
        this.virtualThreads = virtualThreads;
        this.fibers = fibers;
    }

    @PostMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    synchronized Race.Report start(
            @RequestParam(defaultValue = "COMPUTE") Workload workload, @RequestParam(defaultValue = "10") int seconds) {
        if (seconds < 1 || seconds > MOST_SECONDS) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "seconds must be from 1 to " + MOST_SECONDS + ", but is " + seconds + ".");
        }
        if (latest().filter(Race::isRunning).isPresent()) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "A race is running. Stop it, or wait for its end.");
        }
        Race race = new Race(virtualThreads, fibers, workload, Duration.ofSeconds(seconds));
        latest = race;
        // A platform thread, so that the load does not wait for either contender's carriers.
        Thread.ofPlatform().name("race").daemon().start(race);
        return race.report();
    }

    @GetMapping
    ResponseEntity<Race.Report> report() {
        return latest().map(Race::report)
                .map(ResponseEntity::ok)
                .orElseGet(() -> ResponseEntity.noContent().build());
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @EventListener(ContextClosedEvent.class)
    void stop() {
        latest().ifPresent(Race::stop);
    }

    private Optional<Race> latest() {
        return Optional.ofNullable(latest);
    }
}
