package io.fiberboot.benchmarks.service;

import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.ServerProcess;
import io.fiberboot.benchmarks.trial.Trial;
import java.util.List;

/** The peak of a {@link Shop} that has light routes. A cell is the number of them that its clients ask for. */
@NeedsVariable(Load.URL)
public final class Peak {
    private Peak() {}

    /** Takes a {@link Setup} and the number of routes. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            try (ServerProcess shop = new ServerProcess(Shop.class, List.of(arguments))) {
                int port = (int) shop.order("port");
                // With fewer clients, the code for contention would be compiled during the window.
                Clients warmUp =
                        new Clients(Load.PEAK_CLIENTS, port, LightRoutes.paths(Integer.parseInt(arguments[1])));
                Thread.sleep(Trial.warmUp().multipliedBy(7));
                warmUp.stop();
                for (String cell : Trial.cells()) {
                    Clients clients = new Clients(Load.PEAK_CLIENTS, port, LightRoutes.paths(Integer.parseInt(cell)));
                    Metric.REQUESTS.report(cell, clients.finish(Trial.warmUp().dividedBy(2), Trial.window()));
                }
            }
        });
    }
}
