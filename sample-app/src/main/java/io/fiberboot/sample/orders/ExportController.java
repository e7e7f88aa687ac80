package io.fiberboot.sample.orders;

import io.fiberboot.fiber.Fiber;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Starts exports, and promotes or cancels them until they finish. */
@RestController
@RequestMapping("/exports")
class ExportController {
    /** Ahead of other exports, and still behind quotes. */
    private static final int PROMOTED = 0;

    private static final int LISTED = 20;

    /** How many exports are in flight, the newest of those that are old enough, and the exports that were asked for by id. */
    record Listing(int inFlight, List<ExportStatus> newest, List<ExportStatus> watched) {}

    private final ExportJobs jobs;

    ExportController(ExportJobs jobs) {
        this.jobs = jobs;
    }

    @PostMapping
    @ResponseStatus(HttpStatus.ACCEPTED)
    ExportStatus start(@RequestParam int customer, @RequestParam(defaultValue = "QUERY") Workload workload)
            throws InterruptedException {
        return ExportStatus.of(jobs.start(customer, workload));
    }

    @GetMapping
    Listing list(
            @RequestParam(defaultValue = "") List<Long> watch, @RequestParam(defaultValue = "0") long minAgeMillis) {
        List<Fiber<Export>> unfinished = jobs.unfinished();
        return new Listing(
                unfinished.size(),
                unfinished.stream()
                        .map(ExportStatus::of)
                        .filter(status -> status.ageMillis() >= minAgeMillis)
                        .limit(LISTED)
                        .toList(),
                watch.stream()
                        .filter(Objects::nonNull)
                        .map(jobs::find)
                        .flatMap(Optional::stream)
                        .map(ExportStatus::of)
                        .toList());
    }

    @GetMapping("/{id}")
    ExportStatus status(@PathVariable long id) {
        return ExportStatus.of(find(id));
    }

    @PostMapping("/{id}/promote")
    ExportStatus promote(@PathVariable long id) {
        Fiber<Export> fiber = find(id);
        if (!fiber.promote(PROMOTED)) {
            throw finishedAlready(id);
        }
        return ExportStatus.of(fiber);
    }

    @DeleteMapping("/{id}")
    ExportStatus cancel(@PathVariable long id) {
        Fiber<Export> fiber = find(id);
        if (!fiber.cancel(true)) {
            throw finishedAlready(id);
        }
        return ExportStatus.of(fiber);
    }

    private static ResponseStatusException finishedAlready(long id) {
        return new ResponseStatusException(HttpStatus.CONFLICT, "Export " + id + " has finished already.");
    }

    private Fiber<Export> find(long id) {
        return jobs.find(id).orElseThrow(() -> new NotFoundException("There is no export " + id + "."));
    }
}
