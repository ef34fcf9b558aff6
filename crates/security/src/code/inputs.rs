//! Where request input enters.

use std::sync::LazyLock;

use callweave_facts::{Family, Language};
use callweave_wiring::sketch::{Expr, Parameter};

use super::names::{Called, Names};

pub(super) struct Inputs {
    /// As `holder.member`, or a bare name, by how they are written.
    reads: Names,
    /// The same, for names that a client's own request has too. They count only in a file that serves.
    doubtful_reads: Names,
    calls: Names,
    /// The calls that put input into their arguments.
    fills: Names,
    /// One of these stands in any file that has any of the above.
    pub words: &'static str,
}

fn table([reads, doubtful_reads, calls, fills]: [&str; 4], words: &'static str) -> Inputs {
    Inputs {
        reads: reads.into(),
        doubtful_reads: doubtful_reads.into(),
        calls: calls.into(),
        fills: fills.into(),
        words,
    }
}

static PYTHON: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "request.{GET,POST,FILES,COOKIES,META,args,form,values,query_params,path_params,match_info,get_json,get_data,query_string,view_args} self.{get_argument,get_query_argument,get_body_argument}",
            "request.{json,data,body,files,cookies,headers,query,path,full_path,url,stream,post,text}",
            "",
            "",
        ],
        "request get_argument",
    )
});

static JAVASCRIPT: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "{req,request}.{query,params,cookies,files,file,originalUrl,nextUrl} req.{body,param} ctx.{query,params} c.req",
            "{req,request}.{body,headers,url,path,get,header,json,formData,text}",
            "",
            "",
        ],
        "req request ctx",
    )
});

static GO: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "",
            "{r,req,request,Request}.{URL,Body,Form,PostForm,Header,RequestURI,MultipartForm}",
            ".{FormValue,PostFormValue,PathValue,FormFile} *mux.Vars *chi*.URLParam \
     github.com.*.{Context,Ctx}.{Query,DefaultQuery,GetQuery,QueryParam,Param,Params,PostForm,DefaultPostForm,GetHeader,Cookie,Cookies,GetRawData,Body}",
            "github.com.*.{Context,Ctx}.{Bind*,ShouldBind*,BodyParser,QueryParser}",
        ],
        "http gin echo fiber",
    )
});

static JVM: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "call.{parameters,receive,receiveText,receiveParameters} request.queryParameters",
            "",
            "{request,req,httpRequest,servletRequest}.{getParameter,getParameterValues,getParameterMap,getHeader,getQueryString,getCookies,getInputStream,getReader,getPathInfo,getRequestURI} \
     HttpServletRequest.{getParameter,getParameterValues,getParameterMap,getHeader,getQueryString,getCookies,getInputStream,getReader,getPathInfo,getRequestURI}",
            "",
        ],
        "request req call HttpServletRequest RequestParam PathVariable RequestBody QueryParam PathParam",
    )
});

static CSHARP: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "Request.{Query,QueryString,Form,Params,Headers,Cookies,Body,RouteValues,InputStream} request.{Query,Form}",
            "",
            "",
            "",
        ],
        "request",
    )
});

static PHP: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "$_{GET,POST,REQUEST,COOKIE} $request.{input,query,get,post,all,only,cookie,header,request,getContent,getQueryParams,getParsedBody,string} {Request,Input}.{input,get,all}",
            "",
            "request",
            "",
        ],
        "GET POST request cookie input",
    )
});

static RUBY: LazyLock<Inputs> = LazyLock::new(|| {
    table(
        [
            "request.{params,query_parameters,raw_post}",
            "params cookies request.{body,headers,referer}",
            "",
            "",
        ],
        "params cookies request",
    )
});

static NONE: LazyLock<Inputs> = LazyLock::new(|| table(["", "", "", ""], ""));

const MARKS: &str = "RequestParam PathVariable RequestBody RequestHeader CookieValue QueryParam PathParam FormParam HeaderParam Query Body Param Headers";
/// A parameter with one of these in its type cannot hold text.
const PLAIN_TYPES: &str = "int Int Integer long Long short float Float double Double decimal Decimal bool Bool Boolean boolean number \
    UUID Uuid Guid DateTime LocalDate date datetime i8 i16 i32 i64 u8 u16 u32 u64 usize f32 f64 Literal";
/// The types of the parameters that a framework fills with something other than the request's data end in these.
const SERVICES: &str = "Request Response Context Session State Principal Authentication Model ModelMap Db DB Pool Data Extension Service \
    Repository Manager Client Logger Token User Result Locale Depends Dep Tasks Socket Interface Connection Conn";
const RESERVED_NAMES: &str =
    "request req res response self cls ctx context next db session args kwargs";

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

impl Inputs {
    pub fn of(language: Language) -> &'static Self {
        match language.family() {
            Family::Python => &PYTHON,
            Family::JavaScript => &JAVASCRIPT,
            Family::Go => &GO,
            Family::Jvm => &JVM,
            Family::CSharp => &CSHARP,
            Family::Php => &PHP,
            Family::Ruby => &RUBY,
            _ => &NONE,
        }
    }

    pub fn is_read(&self, holder: Option<&str>, name: &str, serves: bool) -> bool {
        let is_it = |it: &str| match holder {
            Some(holder) => {
                it.strip_suffix(name).and_then(|it| it.strip_suffix('.')) == Some(holder)
            }
            None => it == name,
        };
        self.reads.iter().any(is_it) || serves && self.doubtful_reads.iter().any(is_it)
    }

    pub fn is_call(&self, called: &Called) -> bool {
        self.calls.covers(called)
    }

    pub fn fills(&self, called: &Called) -> bool {
        self.fills.covers(called)
    }
}

/// `registration` is the text that gives the function its route, if it is a handler.
pub(super) fn is_input_parameter(
    language: Language,
    parameter: &Parameter,
    place: usize,
    registration: Option<&str>,
) -> bool {
    let name = parameter
        .pattern
        .word()
        .map_or("", |it| it.text.trim_start_matches('$'));
    let types = || {
        parameter
            .written_type
            .split(|it: char| !it.is_alphanumeric())
            .filter(|it| !it.is_empty())
    };
    let is_plain = types().any(|it| lists(PLAIN_TYPES, it))
        && !types().any(|it| it.eq_ignore_ascii_case("string") || it == "str");
    let is_marked = parameter
        .decorators
        .iter()
        .filter_map(Expr::word)
        .any(|it| lists(MARKS, &it.text));
    let Some(registration) = registration.filter(|_| !is_marked) else {
        return is_marked && !is_plain;
    };
    let is_service = types().any(|word| SERVICES.split_whitespace().any(|it| word.ends_with(it)));
    let is_injected = parameter
        .default
        .as_ref()
        .and_then(Expr::word)
        .is_some_and(|it| matches!(&*it.text, "Depends" | "Security"));
    let is_converted = ["int", "float", "uuid", "slug"]
        .iter()
        .any(|it| registration.contains(&format!("<{it}:{name}>")));
    let is_data =
        !is_plain && !is_service && !is_injected && !is_converted && !lists(RESERVED_NAMES, name);
    match language.family() {
        Family::Python | Family::CSharp | Family::Rust => is_data,
        Family::Jvm => {
            is_data && parameter.decorators.is_empty() && !parameter.written_type.is_empty()
        }
        Family::Php => is_data && matches!(&*parameter.written_type, "" | "string"),
        // `({ query }, res) => …`
        Family::JavaScript => place == 0 && matches!(parameter.pattern, Expr::Record(_)),
        _ => false,
    }
}
