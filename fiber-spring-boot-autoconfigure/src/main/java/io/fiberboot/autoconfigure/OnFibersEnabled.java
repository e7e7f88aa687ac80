package io.fiberboot.autoconfigure;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches unless {@code fiber.enabled} is false. Spring's own condition would take "yes" or "ture" for false. */
final class OnFibersEnabled extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        boolean enabled = SettingsReader.isEnabled(context.getEnvironment());
        return new ConditionOutcome(enabled, "fiber.enabled is " + enabled);
    }
}
