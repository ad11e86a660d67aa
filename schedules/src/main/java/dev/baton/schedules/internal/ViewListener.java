package dev.baton.schedules.internal;

import dev.baton.session.BatonException;

/** Hears, on the loop, of something that is kept in view. */
interface ViewListener {
    void changed();

    /** It cannot be read or made. It is tried again without being asked. */
    void failed(BatonException cause);
}
