package io.fiberboot.benchmarks.micro;

import io.fiberboot.benchmarks.spring.Application;
import io.fiberboot.fiber.FiberManager;
import io.micrometer.core.instrument.MeterRegistry;
import org.openjdk.jmh.annotations.Param;
import org.springframework.context.ApplicationContext;

/** A yield among 100 fibers on an application's one round-robin thread, with and without a meter registry. */
public class MeteredYield extends Paced {
    @Param("true")
    public boolean meters;

    @Override
    Contender start(Pace pace) throws InterruptedException {
        ApplicationContext context =
                Application.start("meters=" + meters, "fiber.schedulers.default.algorithm=round-robin");
        boolean published = context.getBeanProvider(MeterRegistry.class).stream()
                .flatMap(registry -> registry.getMeters().stream())
                .anyMatch(meter -> meter.getId().getName().startsWith("fiber."));
        if (published != meters) {
            throw new IllegalStateException("The fiber meters should be " + (meters ? "on" : "off") + ", but are not");
        }
        Contender fibers = new Fibers(context.getBean(FiberManager.class), Order.POST);
        fibers.startYielding(100, pace);
        return fibers;
    }
}
