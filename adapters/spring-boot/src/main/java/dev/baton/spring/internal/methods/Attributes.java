package dev.baton.spring.internal.methods;

import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Text;
import dev.baton.spring.internal.config.PropertyChecks;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.env.Environment;

/** Reads an annotation's attributes as Boot reads properties, and names the method and the attribute when one is bad. */
public record Attributes(AnnotatedMethod method, Environment environment) {
    /** With its placeholders filled in, and without the white space around it. */
    public String text(String attribute) {
        String written = (String) requireNonNull(AnnotationUtils.getValue(method.annotation(), attribute));
        return checked(
                attribute,
                () -> environment.resolveRequiredPlaceholders(written).strip());
    }

    public String nodeName(String attribute) {
        String name = text(attribute);
        return checked(attribute, () -> PropertyChecks.nodeName(name));
    }

    public <T> T required(String attribute, Class<T> type) {
        return optional(attribute, type).orElseThrow(() -> method.refusal("its " + attribute + " is empty"));
    }

    /** Does nothing for an attribute that is empty. */
    public <T> void apply(String attribute, Class<T> type, Function<T, ?> setter) {
        optional(attribute, type).ifPresent(value -> checked(attribute, () -> setter.apply(value)));
    }

    public <T> Optional<T> optional(String attribute, Class<T> type) {
        String text = text(attribute);
        try {
            return text.isEmpty()
                    ? Optional.empty()
                    : Optional.ofNullable(
                            ApplicationConversionService.getSharedInstance().convert(text, type));
        } catch (ConversionException e) {
            String wanted = type.isEnum() ? Arrays.toString(type.getEnumConstants()) : type.getSimpleName();
            throw method.refusal("its " + attribute + " is " + Text.quote(text) + ", which is no valid " + wanted);
        }
    }

    public <T> T checked(String attribute, Supplier<T> use) {
        try {
            return use.get();
        } catch (InvalidInputException | LimitExceededException | IllegalArgumentException e) {
            // Without the cause: Boot reports the deepest one, which would not name the method.
            throw method.refusal("its " + attribute + " is unusable: " + e.getMessage());
        }
    }
}
