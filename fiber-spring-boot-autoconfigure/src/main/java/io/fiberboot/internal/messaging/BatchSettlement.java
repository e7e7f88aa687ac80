package io.fiberboot.internal.messaging;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;

/**
 * Advice on a RabbitMQ channel that settles a producer's batch once, when all of its parts have ended.
 *
 * <p>Such a batch is one delivery, whose tag its parts share. Spring settles that tag as each part's future completes:
 * the first acknowledgement is for all parts, and the second closes the channel.
 */
final class BatchSettlement implements MethodInterceptor {
    @GuardedBy("this")
    private final Map<Object, Integer> partsLeft = new HashMap<>();

    @GuardedBy("this")
    private final Map<Object, MethodInvocation> verdicts = new HashMap<>();

    BatchSettlement(List<?> parts) {
        for (Object part : parts) {
            partsLeft.merge(((Message) part).getMessageProperties().getDeliveryTag(), 1, Integer::sum);
        }
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        String name = call.getMethod().getName();
        MethodInvocation due = name.equals("basicAck") || name.equals("basicReject") ? count(call) : call;
        return due == null ? null : due.proceed();
    }

    /** Returns the call that settles the delivery, if this part was its last. */
    private synchronized @Nullable MethodInvocation count(MethodInvocation call) {
        Object tag = call.getArguments()[0];
        if (!partsLeft.containsKey(tag)) {
            return call;
        }
        MethodInvocation verdict = verdicts.merge(tag, call, (one, other) -> rank(other) > rank(one) ? other : one);
        return partsLeft.merge(tag, -1, Integer::sum) == 0 ? verdict : null;
    }

    /** A part that must come again outweighs one that is dropped, and that outweighs one that has succeeded. */
    private static int rank(MethodInvocation call) {
        if (call.getMethod().getName().equals("basicAck")) {
            return 0;
        }
        return Boolean.TRUE.equals(call.getArguments()[1]) ? 2 : 1;
    }
}
