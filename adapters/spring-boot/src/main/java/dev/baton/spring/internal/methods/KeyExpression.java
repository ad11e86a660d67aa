package dev.baton.spring.internal.methods;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import dev.baton.spring.Locked;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * The key of a {@link Locked} method. It is checked against the method's parameters when it is parsed, and gives only text
 * that is the same in every process. Thread-safe.
 */
public final class KeyExpression {
    private static final Pattern VARIABLE = Pattern.compile("#(\\w+)");
    private static final Pattern GETTER = Pattern.compile("\\.(?:get|is)?(\\w)(\\w*)\\(\\)");
    private static final List<Class<?>> KEY_TYPES = List.of(
            CharSequence.class,
            Number.class,
            UUID.class,
            Enum.class,
            Boolean.class,
            Character.class,
            TemporalAccessor.class);
    private static final String ADVICE = "Give text, a number, a UUID, an enum or a date, such as the object's id;"
            + " to lock several keys, use KeyedLocks.forKeys";

    private final AnnotatedMethod method;
    private final String text;
    private final Map<String, Integer> parameters = new LinkedHashMap<>();
    private final SpelExpression expression;

    private KeyExpression(AnnotatedMethod method, String text) {
        this.method = method;
        this.text = text;
        String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method.method());
        for (int i = 0; i < method.method().getParameterCount(); i++) {
            parameters.put("p" + i, i);
            parameters.put("a" + i, i);
        }
        for (int i = 0; names != null && i < names.length; i++) {
            parameters.put(names[i], i);
        }
        try {
            this.expression = new SpelExpressionParser().parseRaw(text);
        } catch (ParseException e) {
            throw refusal("is no expression such as #order.id: " + e.getSimpleMessage());
        }
        Class<?> type = check(expression.getAST(), names);
        if (Iterable.class.isAssignableFrom(type) || (isConcrete(type) && !isKeyType(type))) {
            throw refusal("is a " + type.getSimpleName() + ". " + ADVICE);
        }
    }

    /** Empty if all calls share one lock. */
    public static Optional<KeyExpression> of(AnnotatedMethod method) {
        String text = ((Locked) method.annotation()).key().strip();
        return text.isEmpty() ? Optional.empty() : Optional.of(new KeyExpression(method, text));
    }

    /** Returns the node's type, or {@code Object} where only a call can tell. */
    private Class<?> check(SpelNode node, String @Nullable [] names) {
        if (node instanceof PropertyOrFieldReference bare) {
            throw refusal("names " + bare.getName() + " on its own. Write #" + bare.getName() + " for a parameter, or '"
                    + bare.getName() + "' for fixed text");
        }
        if (node instanceof VariableReference) {
            Integer index = parameters.get(node.toStringAST().substring(1));
            if (index == null) {
                throw refusal("names " + node.toStringAST()
                        + (names == null
                                ? ", but the class was compiled without -parameters. Add that, or write #p0, #p1 and so on"
                                : ", but the parameters are " + Arrays.toString(names)));
            }
            return ResolvableType.forMethodParameter(method.method(), index, method.type())
                    .toClass();
        }
        if (node instanceof CompoundExpression) {
            Class<?> type = check(node.getChild(0), names);
            for (int i = 1; i < node.getChildCount(); i++) {
                type = checkStep(type, node.getChild(i), names);
            }
            return type;
        }
        for (int i = 0; i < node.getChildCount(); i++) {
            check(node.getChild(i), names);
        }
        return node instanceof InlineList ? ArrayList.class : Object.class;
    }

    private Class<?> checkStep(Class<?> type, SpelNode step, String @Nullable [] names) {
        if (step instanceof MethodReference) {
            check(step, names);
        }
        if (!(step instanceof PropertyOrFieldReference property) || !isConcrete(type) || type.isArray()) {
            return Object.class;
        }
        String name = property.getName();
        for (String getter : List.of("get" + StringUtils.capitalize(name), "is" + StringUtils.capitalize(name), name)) {
            Method found = ClassUtils.getMethodIfAvailable(type, getter, new Class<?>[0]);
            if (found != null) {
                return ResolvableType.forMethodReturnType(found, type).toClass();
            }
        }
        return Arrays.stream(type.getFields())
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        refusal("reads " + name + ", but " + type.getSimpleName() + " has no such public property"))
                .getType();
    }

    private static boolean isConcrete(Class<?> type) {
        return type.isArray() || (type != Object.class && !Modifier.isAbstract(type.getModifiers()));
    }

    private static boolean isKeyType(Class<?> type) {
        return KEY_TYPES.stream().anyMatch(each -> each.isAssignableFrom(type));
    }

    private InvalidInputException refusal(String why) {
        return method.refusal("its key " + Text.quote(text) + " " + why);
    }

    /** The key of one call. The template holds what all calls share, and is not changed. */
    public String keyOf(@Nullable Object[] arguments, StandardEvaluationContext template) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        template.applyDelegatesTo(context);
        parameters.forEach((name, index) -> context.setVariable(name, arguments[index]));
        try {
            checkTerms(expression.getAST(), new ExpressionState(context));
            Object key = checked(expression.getValue(context));
            return key instanceof Enum<?> constant ? constant.name() : key.toString();
        } catch (EvaluationException e) {
            throw new InvalidInputException(badKey("cannot be worked out: " + e.getSimpleMessage()), e);
        }
    }

    /** Joined to text, a null would become "null", and an object its address in memory. */
    private void checkTerms(SpelNode node, ExpressionState state) {
        for (int i = 0; node instanceof OpPlus && i < node.getChildCount(); i++) {
            SpelNode term = node.getChild(i);
            if (term instanceof OpPlus) {
                checkTerms(term, state);
            } else {
                checked(term.getValue(state));
            }
        }
    }

    private Object checked(@Nullable Object value) {
        if (value == null) {
            throw new InvalidInputException(badKey("is null, or has a part that is"));
        }
        if (!isKeyType(value.getClass())) {
            throw new InvalidInputException(
                    badKey("is or holds a " + value.getClass().getName() + ". " + ADVICE));
        }
        return value;
    }

    private String badKey(String why) {
        return method + " was not called, since its key " + Text.quote(text) + " " + why;
    }

    /** The expression with other text in place of each parameter, and getters as properties, for comparing two keys. */
    String inTermsOf(IntFunction<String> argument) {
        String filled = VARIABLE.matcher(text).replaceAll(variable -> {
            Integer index = parameters.get(variable.group(1));
            return Matcher.quoteReplacement(index == null ? variable.group() : argument.apply(index));
        });
        return GETTER.matcher(filled)
                .replaceAll(getter -> "." + getter.group(1).toLowerCase(Locale.ROOT) + getter.group(2));
    }
}
