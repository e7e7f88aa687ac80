package io.fiberboot.sample.orders;

import io.fiberboot.annotation.FiberPropertiesCustomizer;
import io.fiberboot.fiber.AlgorithmFactory;
import io.fiberboot.sample.deadline.Deadline;
import io.fiberboot.sample.deadline.EarliestDeadline;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Has the scheduler {@code shipping} print first the label of the parcel that is picked up first. */
@Configuration(proxyBeanMethods = false)
class ShippingConfiguration {
    @Bean
    AlgorithmFactory earliestDeadline() {
        return AlgorithmFactory.perThread(EarliestDeadline::new);
    }

    @Bean
    FiberPropertiesCustomizer pickupIsTheDeadline() {
        return (properties, invocation) -> {
            for (Object argument : invocation.getArguments()) {
                if (properties instanceof Deadline deadline && argument instanceof Shipment shipment) {
                    deadline.setDue(shipment.pickup());
                }
            }
        };
    }
}
