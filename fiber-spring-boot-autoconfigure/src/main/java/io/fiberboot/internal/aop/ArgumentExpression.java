package io.fiberboot.internal.aop;

import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.support.Causes;
import io.fiberboot.internal.support.InvalidNameException;
import io.fiberboot.internal.support.Spelling;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** SpEL over a call's arguments. What can be checked without arguments is checked as it is parsed. */
final class ArgumentExpression {
    private static final int LONGEST_REASON = 200;

    private final Declaration declaration;
    private final String attribute;
    private final Map<String, Integer> parameterIndexes = new HashMap<>();
    private final SpelExpression expression;

    /** Holds the accessors and resolvers, whose reflection caches would otherwise be filled again for each call. */
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    /**
     * Parses the text of an attribute.
     *
     * @param advice a sentence on what to write
     */
    ArgumentExpression(Declaration declaration, String attribute, String text, String advice, BeanFactory beans) {
        this.declaration = declaration;
        this.attribute = attribute;
        try {
            this.expression = new SpelExpressionParser().parseRaw(text);
        } catch (ParseException | IllegalStateException e) {
            throw declaration.mistake(
                    "its " + attribute + " \"" + text + "\" does not parse: " + e.getMessage(), advice);
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        indexParameters();
        checkReferences(expression.getAST(), beans);
        results().forEach(result -> refuseBareWord(result, advice));
    }

    @Nullable
    Object evaluate(@Nullable Object[] arguments) {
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
        } catch (EvaluationException | IllegalArgumentException e) {
            if (rejectsAValue(e)) {
                throw new InvalidNameException(failed(e));
            }
            throw e instanceof EvaluationException ? new IllegalArgumentException(failed(e), e) : e;
        }
    }

    /**
     * Finds the failures of a conversion, {@code parseInt} and {@code valueOf}, which repeat the value. An exception of the
     * application's own type is left to its handlers.
     */
    private static boolean rejectsAValue(RuntimeException failure) {
        return Causes.of(failure, RuntimeException.class)
                .anyMatch(cause -> cause instanceof ConversionFailedException
                        || cause instanceof NumberFormatException
                        || cause.getClass() == IllegalArgumentException.class);
    }

    private String failed(RuntimeException failure) {
        return this + " failed: " + Spelling.excerpt(String.valueOf(failure.getMessage()), LONGEST_REASON);
    }

    /** Returns those nodes whose value can become the expression's. */
    Stream<SpelNode> results() {
        return resultsOf(expression.getAST());
    }

    private static Stream<SpelNode> resultsOf(SpelNode node) {
        int last = node.getChildCount() - 1;
        return node instanceof Ternary || node instanceof Elvis
                ? Stream.concat(resultsOf(node.getChild(last - 1)), resultsOf(node.getChild(last)))
                : Stream.of(node);
    }

    private void refuseBareWord(SpelNode result, String advice) {
        if ((result instanceof CompoundExpression ? result.getChild(0) : result)
                instanceof PropertyOrFieldReference bare) {
            throw declaration.mistake(
                    "its " + attribute + " has the bare word " + bare.getName(),
                    "Put # before a parameter, and single quotes round a name. " + advice);
        }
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

    /** SpEL takes an unknown variable for null, which would turn a typing mistake into a wrong result. */
    private void checkReferences(SpelNode node, BeanFactory beans) {
        if (node instanceof BeanReference
                && !beans.containsBean(node.toStringAST().replaceAll("[@']", ""))) {
            throw declaration.mistake(
                    "its " + attribute + " uses " + node.toStringAST() + ", which is no bean",
                    "Use the name of a bean.");
        }
        if (node instanceof VariableReference) {
            String name = node.toStringAST().substring(1);
            if (!parameterIndexes.containsKey(name) && !name.equals("this")) {
                throw declaration.mistake(
                        "its " + attribute + " uses #" + name + ", which is no parameter",
                        "Use one of " + new TreeSet<>(parameterIndexes.keySet())
                                + ". Parameters have names only if javac is given -parameters.");
            }
        }
        for (int index = 0; index < node.getChildCount(); index++) {
            checkReferences(node.getChild(index), beans);
        }
    }

    @Override
    public String toString() {
        return "The " + attribute + " \"" + expression.getExpressionString() + "\" of " + declaration;
    }
}
