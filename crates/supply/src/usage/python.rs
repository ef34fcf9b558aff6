//! The modules of Python's distributions. No lockfile names them, so they are told by custom.

use super::routes::listed;
use crate::Ecosystem;
use crate::lockfiles::lists;

/// Well-known distributions whose modules custom does not give.
const MODULES: &str = "beautifulsoup4=bs4 pillow=PIL scikit-learn=sklearn scikit-image=skimage opencv-python=cv2 \
    opencv-python-headless=cv2 opencv-contrib-python=cv2 protobuf=google.protobuf attrs=attr,attrs \
    djangorestframework=rest_framework djangorestframework-simplejwt=rest_framework_simplejwt pyyaml=yaml \
    setuptools=setuptools,pkg_resources grpcio=grpc pycryptodome=Crypto pycrypto=Crypto pycryptodomex=Cryptodome \
    pymupdf=fitz,pymupdf mysqlclient=MySQLdb gitpython=git dnspython=dns django-filter=django_filters \
    django-cors-headers=corsheaders pymongo=pymongo,bson,gridfs google-api-python-client=googleapiclient \
    google-auth=google.auth,google.oauth2 websocket-client=websocket mysql-connector-python=mysql.connector \
    argon2-cffi=argon2 apache-airflow=airflow matplotlib=matplotlib,mpl_toolkits,pylab pytest=pytest,_pytest \
    python-multipart=multipart,python_multipart pygithub=github pyjwt=jwt pyopenssl=OpenSSL pynacl=nacl \
    biopython=Bio pysocks=socks ipython=IPython";

const STANDARD: &str = "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb \
    binascii bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys \
    compileall compression concurrent configparser contextlib contextvars copy copyreg cprofile crypt csv \
    ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip \
    enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt \
    getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib \
    inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal \
    math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path \
    numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform \
    plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat \
    queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve \
    shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants \
    sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog \
    tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize \
    tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu \
    uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile \
    zipimport zlib zoneinfo";

pub(super) fn is_listed(distribution: &str) -> bool {
    listed(MODULES, &Ecosystem::PyPi.key(distribution)).is_some()
}

pub(super) fn is_standard(route: &str) -> bool {
    route.starts_with('_') || lists(STANDARD, route.split(['/', '.']).next().unwrap_or_default())
}

pub(super) fn modules(distribution: &str) -> Vec<String> {
    let name = Ecosystem::PyPi.key(distribution);
    listed(MODULES, &name).unwrap_or_else(|| {
        let bare = ["python-", "django-", "py-", "py"].map(|it| name.strip_prefix(it));
        let cut = ["-python", "-py", "-binary", "-cpu"].map(|it| name.strip_suffix(it));
        let shorter = (bare.into_iter().chain(cut).flatten()).map(|it| it.replace('-', "_"));
        let mut modules = Vec::from_iter(["_", ".", ""].map(|it| name.replace('-', it)));
        modules.extend(shorter);
        modules.retain(|it| !is_standard(it));
        modules
    })
}
