package dev.baton.shards.internal;

import dev.baton.session.internal.client.Core;

/** The parts of one member that last from one session to the next. */
record Member(
        Core core,
        GroupNodes nodes,
        GroupBuilder.Settings settings,
        MemberStatus status,
        Callbacks callbacks,
        Declines declines) {

    static Member of(Core core, GroupNodes nodes, GroupBuilder.Settings settings) {
        Callbacks callbacks = new Callbacks(core, nodes, settings.listener());
        MemberStatus status = new MemberStatus(core, nodes, settings.count(), callbacks);
        return new Member(core, nodes, settings, status, callbacks, new Declines(core, settings, status::recovered));
    }
}
