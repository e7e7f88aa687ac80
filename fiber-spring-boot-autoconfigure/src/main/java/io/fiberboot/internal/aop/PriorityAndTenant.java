package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.messaging.Broker;
import io.fiberboot.internal.support.FiberSetupException;
import io.fiberboot.internal.support.InvalidNameException;
import io.fiberboot.internal.support.Priorities;
import io.fiberboot.internal.support.Spelling;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.StringLiteral;

/** How a method's calls get their priority and tenant: from the annotation, from the arguments or from the caller. */
final class PriorityAndTenant {
    private static final Log log = LogFactory.getLog(FiberAsync.class);

    private final Declaration declaration;
    private final Priorities priorities;
    private final @Nullable Integer fixedPriority;
    private final @Nullable ArgumentExpression priorityExpression;
    private final @Nullable ArgumentExpression tenantExpression;
    private final boolean isListener;
    private volatile boolean warned;

    /** Reads the attributes that both annotations have, and throws a {@link FiberSetupException} at a mistake. */
    PriorityAndTenant(Declaration declaration, Priorities priorities, ConfigurableBeanFactory beans) {
        this.declaration = declaration;
        this.priorities = priorities;
        this.isListener = !Broker.of(declaration).isEmpty();
        int number = declaration.annotation().getInt("priority");
        String text = declaration.text("priorityExpression", beans);
        // A composed annotation that offers both attributes may well have 0 as its default.
        if (!text.isEmpty() && number != FiberAsync.INHERITED && number != 0) {
            throw declaration.mistake("has both a priority and a priorityExpression", "Remove one of them.");
        }
        if (text.isEmpty()) {
            fixedPriority = number == FiberAsync.INHERITED ? null : number;
        } else {
            // Spelling ignores punctuation, so the shape must be checked first: "#urgent" is a parameter.
            fixedPriority =
                    text.matches("'?\\w[\\w-]*'?|-\\d+") ? priorities.find(text).orElse(null) : null;
        }
        priorityExpression = text.isEmpty() || fixedPriority != null ? null : parsePriority(text, beans);
        String tenant = declaration.text("tenantExpression", beans);
        tenantExpression = tenant.isEmpty()
                ? null
                : new ArgumentExpression(
                        declaration, "tenantExpression", tenant, "Write SpEL such as \"#job.customerId\".", beans);
    }

    private ArgumentExpression parsePriority(String text, ConfigurableBeanFactory beans) {
        String advice = "Write SpEL such as \"#job.vip ? 10 : 0\". " + priorities.choices();
        ArgumentExpression expression = new ArgumentExpression(declaration, "priorityExpression", text, advice, beans);
        expression.results().forEach(this::refuseUnknownName);
        return expression;
    }

    private void refuseUnknownName(SpelNode result) {
        if (result instanceof StringLiteral literal
                && priorities
                        .find(String.valueOf(literal.getLiteralValue().getValue()))
                        .isEmpty()) {
            throw declaration.mistake("names the unknown priority " + literal.toStringAST(), priorities.choices());
        }
    }

    /** Returns the priority if all calls have the same. */
    @Nullable
    Integer fixedPriority() {
        return fixedPriority;
    }

    boolean needsArguments() {
        return priorityExpression != null || tenantExpression != null;
    }

    int priority(@Nullable Object[] arguments) {
        if (priorityExpression == null) {
            return fixedPriority != null ? fixedPriority : Caller.attributes().priority();
        }
        try {
            return toPriority(priorityExpression, priorityExpression.evaluate(arguments));
        } catch (RuntimeException failure) {
            excuseMessage(failure);
            return Caller.attributes().priority();
        }
    }

    private int toPriority(ArgumentExpression expression, @Nullable Object value) {
        Optional<Integer> priority = switch (value) {
            // The cast saturates, where intValue() would wrap a large long round to the other sign.
            case Number number -> Optional.of((int) number.doubleValue());
            case CharSequence name -> priorities.find(name.toString());
            case Enum<?> constant -> priorities.find(constant.name());
            case null -> isListener ? Optional.of(Caller.attributes().priority()) : Optional.empty();
            default -> Optional.empty();
        };
        return priority.orElseThrow(() -> new InvalidNameException(
                expression + " gave " + (value == null ? "null" : Spelling.quote(value.toString()))
                        + ", which is no priority. " + priorities.choices()));
    }

    @Nullable
    String tenant(@Nullable Object[] arguments) {
        if (tenantExpression == null) {
            return Caller.attributes().tenantName();
        }
        try {
            Object value = tenantExpression.evaluate(arguments);
            if (value == null) {
                return Caller.attributes().tenantName();
            }
            String name = value.toString();
            InvalidNameException.checkTenant(name, tenantExpression);
            return name;
        } catch (RuntimeException failure) {
            excuseMessage(failure);
            return Caller.attributes().tenantName();
        }
    }

    /** Throws, except for a listener: its container would skip the message, or deliver it again for ever. */
    private void excuseMessage(RuntimeException failure) {
        if (!isListener) {
            throw failure;
        }
        if (!warned) {
            warned = true;
            log.warn(declaration + " handles a message without its priority or tenant. This is logged once.", failure);
        }
    }
}
