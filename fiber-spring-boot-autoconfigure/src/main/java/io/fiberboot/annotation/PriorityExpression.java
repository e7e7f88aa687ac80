package io.fiberboot.annotation;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.internal.support.Spelling;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** Computes a call's priority from its arguments. What can be checked without arguments is checked as it is parsed. */
final class PriorityExpression implements ToIntFunction<@Nullable Object[]> {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,9}");

    private final Declaration declaration;
    private final Map<String, Integer> priorities;
    private final Map<String, Integer> parameterIndexes = new HashMap<>();
    private final SpelExpression expression;

    /** Holds the accessors and resolvers, whose reflection caches would otherwise be filled again for each call. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    private PriorityExpression(
            Declaration declaration, String text, Map<String, Integer> priorities, BeanFactory beans) {
        this.declaration = declaration;
        this.priorities = priorities;
        try {
            this.expression = new SpelExpressionParser().parseRaw(text);
        } catch (ParseException | IllegalStateException e) {
            throw declaration.mistake(
                    "its priorityExpression \"" + text + "\" does not parse: " + e.getMessage(),
                    "Write SpEL such as \"#job.vip ? 10 : 0\".");
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        indexParameters();
        checkReferences(expression.getAST(), beans);
        checkResults(expression.getAST());
    }

    /** Returns the priority of the method's calls, as a function of their arguments. */
    static ToIntFunction<@Nullable Object[]> of(
            Declaration declaration, String text, Map<String, Integer> priorities, BeanFactory beans) {
        int fixed = declaration.annotation().priority();
        if (text.isEmpty()) {
            return fixed == FiberAsync.INHERITED ? _ -> callersPriority() : _ -> fixed;
        }
        // A composed annotation that offers both attributes may well have 0 as its default.
        if (fixed != FiberAsync.INHERITED && fixed != 0) {
            throw declaration.mistake("has both a priority and a priorityExpression", "Remove one of them.");
        }
        // Spelling ignores punctuation, so the shape must be checked first: "#urgent" is a parameter.
        Integer constant =
                text.matches("'?\\w[\\w-]*'?") ? named(text, priorities).orElse(null) : null;
        if (constant != null) {
            return _ -> constant;
        }
        return new PriorityExpression(declaration, text, priorities, beans);
    }

    /** Leaves out what the caller has been lent, as that ends with a wait and the new fiber may outlast it. */
    private static int callersPriority() {
        Fiber<?> caller = ThisFiber.current().orElse(null);
        return caller == null ? 0 : caller.properties().getPriority();
    }

    @Override
    public int applyAsInt(@Nullable Object[] arguments) {
        Object value = evaluate(arguments);
        Optional<Integer> priority = switch (value) {
            // The cast saturates, where intValue() would wrap a large long round to the other sign.
            case Number number -> Optional.of((int) number.doubleValue());
            case CharSequence name -> named(name.toString(), priorities);
            case Enum<?> constant -> named(constant.name(), priorities);
            case null, default -> Optional.empty();
        };
        return priority.orElseThrow(() ->
                new IllegalArgumentException(describe() + " gave " + value + ", which is no priority. " + choices()));
    }

    private @Nullable Object evaluate(@Nullable Object[] arguments) {
        StandardEvaluationContext context = new StandardEvaluationContext() {
            @Override
            public @Nullable Object lookupVariable(String name) {
                Integer index = parameterIndexes.get(name);
                return index == null ? null : arguments[index];
            }
        };
        shared.applyDelegatesTo(context);
        try {
            return expression.getValue(context);
        } catch (EvaluationException e) {
            throw new IllegalArgumentException(describe() + " failed: " + e.getMessage(), e);
        }
    }

    private static Optional<Integer> named(String name, Map<String, Integer> priorities) {
        Integer exact = priorities.get(name);
        if (exact != null) {
            return Optional.of(exact);
        }
        if (NUMBER.matcher(name).matches()) {
            return Optional.of(Integer.valueOf(name));
        }
        return Spelling.find(name, priorities.keySet()).map(priorities::get);
    }

    private void indexParameters() {
        for (Method method : List.of(declaration.annotated(), declaration.method())) {
            @Nullable String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
            for (int index = 0; names != null && index < names.length; index++) {
                String name = names[index];
                if (name != null) {
                    parameterIndexes.putIfAbsent(name, index);
                }
            }
        }
        for (int index = 0; index < declaration.method().getParameterCount(); index++) {
            parameterIndexes.putIfAbsent("p" + index, index);
            parameterIndexes.putIfAbsent("a" + index, index);
        }
    }

    /** SpEL takes an unknown variable for null, which would turn a typing mistake into a wrong priority. */
    private void checkReferences(SpelNode node, BeanFactory beans) {
        if (node instanceof BeanReference
                && !beans.containsBean(node.toStringAST().replaceAll("[@']", ""))) {
            throw declaration.mistake(
                    "its priorityExpression uses " + node.toStringAST() + ", which is no bean",
                    "Use the name of a bean.");
        }
        if (node instanceof VariableReference) {
            String name = node.toStringAST().substring(1);
            if (!parameterIndexes.containsKey(name) && !name.equals("this")) {
                throw declaration.mistake(
                        "its priorityExpression uses #" + name + ", which is no parameter",
                        "Use one of " + new TreeSet<>(parameterIndexes.keySet())
                                + ". Parameters have names only if javac is given -parameters.");
            }
        }
        for (int index = 0; index < node.getChildCount(); index++) {
            checkReferences(node.getChild(index), beans);
        }
    }

    /** Checks those nodes whose value can become the expression's. */
    private void checkResults(SpelNode node) {
        switch (node) {
            case Ternary _, Elvis _ -> {
                checkResults(node.getChild(node.getChildCount() - 2));
                checkResults(node.getChild(node.getChildCount() - 1));
            }
            case StringLiteral literal
            when named(String.valueOf(literal.getLiteralValue().getValue()), priorities)
                    .isEmpty() ->
                throw declaration.mistake("names the unknown priority " + literal.toStringAST(), choices());
            case PropertyOrFieldReference bare ->
                throw declaration.mistake(
                        "its priorityExpression has the bare word " + bare.getName(),
                        "Put # before a parameter, and single quotes round a name. " + choices());
            case CompoundExpression path
            when path.getChild(0) instanceof PropertyOrFieldReference -> checkResults(path.getChild(0));
            default -> {}
        }
    }

    private String describe() {
        return "The priorityExpression \"" + expression.getExpressionString() + "\" of " + declaration;
    }

    private String choices() {
        Set<String> names = new TreeSet<>(priorities.keySet());
        return "Use a number, or a name from fiber.priorities: "
                + (names.isEmpty() ? "there are none" : String.join(", ", names)) + ".";
    }
}
