//! Accepting connections, and ending them cleanly.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// Also how long an idle connection stays open.
const HEADER_TIME: Duration = Duration::from_secs(30);
const MOST_HEADER_BYTES: usize = 64 << 10;
/// Within the 1,024 open files that a process commonly gets. Others wait in the system's queue.
const MOST_CONNECTIONS: usize = 700;
/// Less than service managers allow before they kill.
const GRACE: Duration = Duration::from_secs(8);
const PAUSE_AFTER_A_FAULT: Duration = Duration::from_millis(100);

/// Who sent a request.
#[derive(Clone, Copy)]
pub(super) struct Peer(pub SocketAddr);

#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// On a signal it stops accepting, and lets the requests under way end. A second signal does not wait.
pub(super) async fn serve(
    socket: std::net::TcpListener,
    router: Router,
    ready: impl FnOnce(),
) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    let (listener, mut interrupted) = (TcpListener::from_std(socket)?, pin!(interruption()?));
    let (connections, places) = (
        GracefulShutdown::new(),
        Arc::new(Semaphore::new(MOST_CONNECTIONS)),
    );
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIME)
        .max_buf_size(MOST_HEADER_BYTES);
    ready();
    loop {
        let accepting = async {
            (
                places.clone().acquire_owned().await,
                listener.accept().await,
            )
        };
        let (place, accepted) =
            tokio::select! { it = accepting => it, () = &mut interrupted => break };
        let Ok((stream, peer)) = accepted else {
            tokio::time::sleep(PAUSE_AFTER_A_FAULT).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let inner = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request| {
            request.extensions_mut().insert(Peer(peer));
            inner.call(request)
        });
        let connection = connections.watch(http.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(listener);
    tokio::select! { () = connections.shutdown() => {}, () = tokio::time::sleep(GRACE) => {}, () = interruption()? => {} }
    Ok(())
}
