package dev.baton.cli.common;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.wire.Paths;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A recipe's path as people type it: spaces around it and a slash at its end do not count. */
public class NodePath implements ITypeConverter<String> {
    @Override
    public String convert(String typed) {
        try {
            return Paths.checked(tidied(typed));
        } catch (InvalidInputException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    public static String tidied(String typed) {
        return typed.strip().replaceFirst("(?<=.)/+$", "");
    }

    /** Also takes the root, where no recipe can live but a search can start. */
    public static final class OrRoot extends NodePath {
        @Override
        public String convert(String typed) {
            return typed.strip().equals("/") ? "/" : super.convert(typed);
        }
    }
}
