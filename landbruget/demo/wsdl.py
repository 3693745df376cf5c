"""WSDLs for the replicas of Fødevarestyrelsen's services. They are reconstructions: no real one has been seen."""

from collections.abc import Mapping, Sequence
from typing import Protocol

GLR, EKS = "http://www.logica.com/glrchr", "http://vetstat.fvst.dk/ekstern"
XSD = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
NOTICE = "<!-- A reconstruction from the publisher's guide and other clients, not the service's own document. -->"
SENDER = {"KlientId": "string", "BrugerNavn": "string", "SessionId": "string", "TrackID": "string?"}


class Described(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def wrapper(self) -> str: ...
    @property
    def fields(self) -> Mapping[str, str]: ...


def definitions(url: str, operations: Sequence[Described], *, vetstat: bool) -> str:
    """Return a WSDL as Java's SOAP stack writes it, with the types in a separate document."""
    namespace, messages, ports, bindings = EKS if vetstat else GLR, "", "", ""
    for each in operations:
        element, action = (each.wrapper, f"http://vetstat.fvst.dk/chr/{each.name}") if vetstat else (each.name, "")
        messages += f'<message name="{each.name}"><part name="parameters" element="tns:{element}"/></message>'
        ports += f'<operation name="{each.name}"><input message="tns:{each.name}"/></operation>'
        bindings += (
            f'<operation name="{each.name}"><soap:operation soapAction="{action}"/>'
            '<input><soap:body use="literal"/></input></operation>'
        )
    return f"""{NOTICE}
<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" {XSD}
    xmlns:tns="{namespace}" targetNamespace="{namespace}">
<types><xs:schema><xs:import namespace="{namespace}" schemaLocation="{url}?xsd=1"/></xs:schema></types>
{messages}<portType name="Port">{ports}</portType>
<binding name="Binding" type="tns:Port">
<soap:binding transport="http://schemas.xmlsoap.org/soap/http" style="document"/>{bindings}</binding>
<service name="Service"><port name="Port" binding="tns:Binding"><soap:address location="{url}"/></port></service>
</definitions>"""


def schema(url: str, operations: Sequence[Described], number: str, *, vetstat: bool) -> str:
    """Return the XML schema of the requests. VetStat's has no operation element, and imports two elements."""
    sender = _element("GLRCHRWSInfoInbound", _fields(SENDER))
    if not vetstat:
        wrapped = (
            _element(
                each.name,
                _element(each.wrapper, sender + _element("Request", _fields(each.fields)), 'form="unqualified"'),
            )
            for each in operations
        )
        return _schema(GLR, "".join(wrapped))
    if number == "2":
        return _schema(GLR, sender + '<xs:element name="DyreArtKode" type="xs:int"/>')
    (only,) = operations
    own = _fields({name: kind for name, kind in only.fields.items() if name != "DyreArtKode"})
    request = _element("Request", f'<xs:element ref="glr:DyreArtKode"/>{own}')
    imported = f'<xs:import namespace="{GLR}" schemaLocation="{url}?xsd=2"/>'
    return _schema(EKS, imported + _element(only.wrapper, f'<xs:element ref="glr:GLRCHRWSInfoInbound"/>{request}'))


def _schema(namespace: str, content: str) -> str:
    head = f'<xs:schema {XSD} xmlns:glr="{GLR}" targetNamespace="{namespace}" elementFormDefault="qualified">'
    return f"{NOTICE}{head}{content}</xs:schema>"


def _element(name: str, children: str, attributes: str = "") -> str:
    content = f"<xs:complexType><xs:sequence>{children}</xs:sequence></xs:complexType>"
    return f'<xs:element name="{name}" {attributes}>{content}</xs:element>'


def _fields(fields: Mapping[str, str]) -> str:
    return "".join(
        f'<xs:element name="{name}" type="xs:{kind.rstrip("?")}" minOccurs="{int(not kind.endswith("?"))}"/>'
        for name, kind in fields.items()
    )
