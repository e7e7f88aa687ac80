package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.service.Load;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.List;

/**
 * Takes one side through some incidents. They share a JVM, which takes long to warm up, but each has an application
 * context of its own, so none meets what another has left in a pool or a queue.
 */
@NeedsVariable(Load.URL)
public final class Drill {
    private final Side side;
    private final Database database;

    private Drill(Side side, Database database) {
        this.side = side;
        this.database = database;
    }

    /** Takes a {@link Side}. The cells are the names of the incidents. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            List<String> names = Trial.cells();
            try (Database database = new Database(System.getenv(Load.URL))) {
                new Drill(Side.valueOf(arguments[0]), database)
                        .run(Incidents.all().stream()
                                .filter(incident -> names.contains(incident.name()))
                                .toList());
            }
        });
    }

    private void run(List<Incident> incidents) throws Exception {
        List<Incident> warm =
                incidents.stream().filter(incident -> !incident.isCold()).toList();
        if (!warm.isEmpty()) {
            try (StoreProcess store = new StoreProcess()) {
                play(Drill::warmUp, store);
                for (Incident incident : warm) {
                    play(incident.script(), store).report(incident.name());
                }
            }
        }
        for (Incident incident : incidents) {
            if (incident.isCold()) {
                try (StoreProcess store = new StoreProcess()) {
                    play(incident.script(), store).report(incident.name());
                }
            }
        }
    }

    private Tally play(Incident.Script script, StoreProcess store) throws Exception {
        try (Scene scene = new Scene(side, store, database)) {
            script.play(scene);
            scene.awaitClients();
            return scene.tally();
        }
    }

    /** Leaves the compiler a core at first, and ends with a pause for it. */
    private static void warmUp(Scene scene) throws Exception {
        scene.start();
        double seconds = (double) Trial.warmUp().toNanos() / Trial.scaled(1).toNanos();
        scene.requests(Incidents.LOOKUP).fromClients(2, 3 * seconds);
        scene.awaitClients();
        scene.requests(Incidents.LOOKUP).fromClients(12, 3 * seconds);
        for (String path : List.of("/query/0", "/call", "/events", "/query/malformed")) {
            scene.requests(path).fromClients(1, 3 * seconds);
        }
        scene.awaitClients();
        scene.sleep(seconds);
    }
}
