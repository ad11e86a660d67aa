package dev.baton.cli.common;

import dev.baton.session.internal.runtime.Text;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A port to listen on, where 0 asks for a free one. */
public final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String typed) {
        String digits = typed.strip();
        if (!digits.matches("\\d{1,5}") || Integer.parseInt(digits) > 65_535) {
            throw new TypeConversionException(Text.quote(typed) + " is not a port from 0 to 65535");
        }
        return Integer.valueOf(digits);
    }
}
