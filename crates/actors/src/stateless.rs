//! Actors that keep nothing from one message to the next.

/// Makes a type an actor that a panic does not stop. With no state to spoil, only the command that
/// caused it need fail, and `mcp` and `watch` go on.
macro_rules! stateless_actor {
    ($actor:ty) => {
        impl kameo::Actor for $actor {
            type Args = Self;
            type Error = kameo::error::Infallible;

            async fn on_start(actor: Self, _: kameo::actor::ActorRef<Self>) -> Result<Self, Self::Error> {
                Ok(actor)
            }

            async fn on_panic(
                &mut self,
                _: kameo::actor::WeakActorRef<Self>,
                _: kameo::error::PanicError,
            ) -> Result<std::ops::ControlFlow<kameo::error::ActorStopReason>, Self::Error> {
                Ok(std::ops::ControlFlow::Continue(()))
            }
        }
    };
}
pub(crate) use stateless_actor;

#[cfg(test)]
mod tests {
    use kameo::actor::Spawn;
    use kameo::message::{Context, Message};

    struct Divider;
    stateless_actor!(Divider);

    impl Message<u32> for Divider {
        type Reply = u32;

        async fn handle(&mut self, divisor: u32, _: &mut Context<Self, u32>) -> u32 {
            12 / divisor
        }
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_message() {
        let divider = Divider::spawn(Divider);
        for _ in 0..8 {
            divider.ask(0).await.unwrap_err();
            assert_eq!(divider.ask(4).await.unwrap(), 3);
        }
    }
}
