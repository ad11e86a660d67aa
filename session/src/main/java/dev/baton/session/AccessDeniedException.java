package dev.baton.session;

/** The server refused the login, or an ACL refuses the operation. Mend the credentials or the ACL. */
public final class AccessDeniedException extends BatonException {
    private static final long serialVersionUID = 1L;

    public AccessDeniedException(String message) {
        super(message);
    }
}
